// What to run for something that the workspace lacks, beginning with whatever that command needs.

const COMMANDS = {
  related: "`kg thesaurus` finds the terms that the text uses for each concept.",
  suggestions: "`kg suggest` proposes terms that the ontology lacks.",
};

/** `kind` is "triples", "related" or "suggestions". */
export function advice(kind, status) {
  if (kind === "triples") {
    return `Run \`kg load ontology.owl\` or \`kg load triples.csv\`${status.has_text ? ", or find some in your text with `kg extract`" : ""}.`;
  }
  const seeded = status.concepts > 0 || (kind === "related" && status.seeds > 0);
  const needs = [!seeded && "an ontology with `kg load ontology.owl`", !status.has_text && "documents with `kg load FOLDER`"].filter(Boolean);
  return needs.length ? `First add ${needs.join(", and ")}. Then ${COMMANDS[kind]}` : COMMANDS[kind];
}

// The tree, and beside it all that is known of one concept or term.

import { address, following } from "./address.js";
import { advice } from "./advice.js";
import { get } from "./api.js";
import { blank, button, count, fill, h, load, note, prose, score, single, termLink } from "./dom.js";
import { opening } from "./drawer.js";
import { concordance } from "./evidence.js";
import { IN_A_ROW, neighbourhood } from "./neighbourhood.js";
import { tripleTable } from "./rows.js";
import { conceptTree } from "./tree.js";

const METHODS = {
  fused: ["Fused", "All evidence together"],
  first: ["First order", "Words that occur nearby"],
  second: ["Second order", "Shared grammatical contexts"],
  third: ["Third order", "Latent contexts"],
};

function welcome(status) {
  if (!status.concepts && !status.triples && !status.seeds && !status.has_text) {
    return blank("This workspace is empty", "Run `kg load ontology.owl documents/` and `kg validate`. `kg demo` builds an example.");
  }
  const tile = (number, label, href, tone = "") => h(`a.tile${tone}`, { href }, h("b", count(number)), label);
  const verdicts = ["valid", "invalid", "unknown", "unchecked"].filter((name) => status[name] || name !== "unchecked");
  const steps = [
    !status.has_text && "`kg load FOLDER` adds the documents that triples are checked against.",
    status.unchecked > 0 && "`kg validate` gives the unchecked triples a verdict.",
    ["related", "suggestions"].map((kind) => !status[kind] && status.has_text && status.concepts > 0 && advice(kind, status)),
  ].flat().filter(Boolean);
  return [
    h("h1", status.workspace),
    h("p.lead", "Choose a concept in the tree, or press ", h("kbd", "/"), " to search for a label or any term of the text."),
    h("h2", "Triples"),
    h("div.tiles", verdicts.map((name) => tile(status[name], name, address("triples", { status: name }), `.${name}`))),
    h("h2", "To review"),
    h(
      "div.tiles",
      tile(status.triples, "triples", address("review")),
      tile(status.related, "related terms", address("review", { kind: "related" })),
      tile(status.suggestions, "suggestions", address("review", { kind: "suggestions" })),
    ),
    steps.length > 0 && [h("h2", "Next, in a terminal"), h("ul.steps", steps.map((step) => h("li", prose(step))))],
  ];
}

function labels(concept, status) {
  const chip = (label) => {
    const role = [label.lang !== status.lang && label.lang, label.kind, label.scope !== "exact" && label.scope];
    return h("li", label.text, h("small", role.filter(Boolean).join(" · ")));
  };
  return h("ul.chips", { "aria-label": "Labels" }, concept.labels.map(chip));
}

/** Each method's list. `drawn` gets the fused one. */
function relatedTerms(seed, drawn) {
  const fetch = (method) => get("related", { term: seed, method });
  const entry = ({ term, method, rank, relation, judgment, score: value }) => {
    const item = { subject: seed, relation: "RELATED", object: term, method, rank };
    const attributes = { type: "button", ...opening(item), "data-term": term, "data-value": judgment };
    return h("button", attributes, h("span", term, relation && h("small", relation)), h("small", score(value)));
  };
  const remark = async (list, method) => {
    const judgments = new Map((await fetch(method).catch(() => [])).map((row) => [row.term, row.judgment]));
    for (const { dataset } of list.children) if (judgments.has(dataset.term)) dataset.value = judgments.get(dataset.term);
  };
  return load(h("div"), async () => {
    const fused = await fetch("fused");
    drawn(fused);
    if (!fused.length) return note("The text says too little of this term for a list.");
    const columns = Object.entries(METHODS).map(([method, [name, basis]]) => {
      const list = load(h("div.terms", { "data-hears": true, onjudged: () => remark(list, method) }), async () => {
        const rows = method === "fused" ? fused : await fetch(method);
        return rows.length ? rows.map(entry) : note("Too little text.");
      });
      return h("section", h("h3", name), h("p.note", basis), list);
    });
    return h("div.methods", columns);
  });
}

/** The broader or the narrower concepts, if they are too many for the picture. `parent` has more than `nodes`. */
function relatives(title, nodes, total, parent) {
  const chips = (all) => all.map((node) => h("li", termLink(node.label, node.uri)));
  const rest = () => load(list, async () => chips(await get("concepts", { parent })));
  const more = total > nodes.length && h("li", button(`${count(total - nodes.length)} more`, single(rest), { class: "plain" }));
  const list = h("ul.chips", chips(nodes), more);
  return total > IN_A_ROW && h("section.relatives", { tabindex: -1 }, h("h2", `${count(total)} ${title}`), list);
}

function conceptView(concept, status) {
  const lists = {
    parents: relatives("broader concepts", concept.parents, concept.parents.length),
    children: relatives("narrower concepts", concept.children, concept.children_total, concept.uri),
  };
  const picture = h("figure", neighbourhood(concept, [], lists));
  const seed = concept.name;
  const review = concept.has_related && h("a", { href: address("review", { kind: "related", seed }) }, "Review and rank");
  const all = h("a", { href: address("triples", { concept: concept.uri ?? seed }) }, `All ${count(concept.triples_total)}`);
  return [
    h(
      "div.summary",
      h(
        "div",
        h("p.path", concept.uri ? concept.path.map((node) => termLink(node.label, node.uri)) : status.concepts > 0 && "A term, not a concept of the ontology"),
        h("h1", concept.label ?? concept.uri, concept.deprecated && h("span.pill", "deprecated")),
        concept.uri && h("p.iri", concept.uri),
        concept.definition && h("p.lead", concept.definition),
        labels(concept, status),
      ),
      picture,
    ),
    lists.parents,
    lists.children,
    h("h2", "Related terms", review),
    status.has_text ? relatedTerms(seed, (fused) => fill(picture, neighbourhood(concept, fused, lists))) : note(advice("related", status)),
    h("h2", "Triples", concept.triples_total > concept.triples.length && all),
    concept.triples.length ? tripleTable(concept.triples) : note("No triple has this term."),
    status.has_text && [h("h2", "In the text"), concordance(seed, { uri: concept.uri })],
  ];
}

export function conceptsPage(status) {
  const [tree, article] = [conceptTree(), h("article.scroll")];
  const element = h("div.split", tree.element, article);
  const show = following(["term"], ({ term }) => {
    element.classList.toggle("detail", !!term);
    load(article, async (current) => {
      if (!term) return welcome(await get("status"));
      const concept = await get("concept", { term });
      if (current()) tree.reveal(concept);
      return [h("a.back", { href: address("concepts") }, "‹ All concepts"), conceptView(concept, status)];
    });
  });
  const key = (pressed) => {
    if (pressed === "/") tree.search.select();
    return pressed === "/";
  };
  return { element, show, key };
}

// Why a triple has its verdict: the passage or the place in the ontology first, and other evidence after it.

import { address } from "./address.js";
import { get } from "./api.js";
import { h, keyed, load, score, sentence, termLink, verdict, written } from "./dom.js";
import { allScores, citation, concordancer, definitions, sentences, sharedContexts } from "./evidence.js";
import { isRelated } from "./judging.js";

const ROLES = ["subject", "object"];
const DOCUMENTS = 5;

/** `text` with the triple's terms marked, also where an ending follows them. */
function marked(text, triple) {
  const roles = ROLES.toSorted((a, b) => triple[b].length - triple[a].length);
  const terms = roles.map((role) => `(${triple[role].replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}\\p{L}{0,2})`);
  const parts = text.split(new RegExp(`(?<![\\p{L}\\p{N}])(?:${terms.join("|")})(?![\\p{L}\\p{N}])`, "iu"));
  return parts.map((part, at) => (at % 3 && part ? h(`mark.${roles[(at % 3) - 1]}`, part) : part));
}

function verdictLine(triple) {
  const value = triple[triple.measure];
  const reason = triple.status ? triple.reason : "No verdict has been given yet.";
  const parts = [verdict(triple), value != null && h("b", `${triple.measure} ${score(value)}`), h("span", reason), triple.stale && h("span.against", "out of date")];
  const onjudged = async () => {
    const [now] = element.closest("#drawer") ? await get("triples", { id: triple.id }).catch(() => []) : []; // Review moves on instead
    if (now) element.replaceWith(verdictLine(now));
  };
  const element = h("p.verdict", { "data-hears": true, onjudged }, parts);
  return element;
}

/** A chunk's id is often a long digest. */
const short = (name) => name.replace(/[0-9a-f]{24,}/g, (digest) => `${digest.slice(0, 8)}…`);
const documentLink = (name, label) => h("a", { href: address("triples", { document: name }), title: "The triples of this document" }, label);

/** Of several passages only the first has its place on record. */
export function passage({ triple, titles, passages = [{ text: triple.evidence }] }) {
  const { document, place } = triple;
  const where = document && documentLink(titles[document] ?? document, citation({ source: document, title: titles[document] ?? short(document), place }));
  return passages.map(({ before, text, after }, at) =>
    h("blockquote.passage", h("p", before, h("q", marked(text, triple)), after), !at && h("footer", where)),
  );
}

function origins({ triple, titles }) {
  const names = [...new Set(triple.documents.map((name) => titles[name] ?? name))];
  const links = names.slice(0, DOCUMENTS).map((name, at) => [at > 0 && ", ", documentLink(name, short(name))]);
  return h("p.note.origins", "Taken from ", links, names.length > DOCUMENTS && ` and ${names.length - DOCUMENTS} more`);
}

/** A chain of concepts from a root down, and the concept that hangs at its end. */
const chain = (title, nodes, last) =>
  h("div", h("dt", title), h("dd.path", nodes.map((node) => termLink(node.label ?? node.uri, node.uri)), h("mark.subject", last)));

function placesInTree({ triple, places, proposed }) {
  if (!places.object.length) return null;
  const [subject, other] = [written(triple, "subject"), places.subject.slice(0, -1)];
  const elsewhere = !proposed && other.length > 0 && other.at(-1).uri !== places.object.at(-1).uri;
  return h(
    "dl.places",
    chain(triple.axioms?.length ? "The axiom puts it here" : "The triple puts it here", places.object, subject),
    proposed && chain("Proposed", proposed.place, written(proposed, "subject")),
    elsewhere && chain(triple.axioms?.length ? "It is also here" : "The ontology has it here", other, subject),
  );
}

async function grounds(item, { take, blind }) {
  const found = item.id && (await get("grounds", { id: item.id }).catch((error) => error.status !== 404 && Promise.reject(error)));
  if (!found) return definitions(item);
  const { triple, places, proposed, reasons } = found;
  const repeated = (definition) => !blind && triple.evidence?.includes(definition);
  const meaning = (role, { label, definition } = {}) =>
    definition && !repeated(definition) && h("p.definition", h(`mark.${role}`, label), " ", definition);
  const why = () => [
    verdictLine(triple),
    reasons.length > 0 && h("ul.reasons", reasons.map((line) => h("li", marked(line, triple)))),
    passage(found),
    proposed && h("div.proposal", h("p", h("small", "Instead"), sentence(proposed)), keyed("Accept the proposal", "a", () => take(proposed))),
    ["is_a", "part_of"].includes(triple.relation) && placesInTree(found),
  ];
  return [
    triple.claim && h("p.lead", h("small", "The claim"), " ", triple.claim),
    !blind && why(),
    triple.documents && origins(found),
    ROLES.map((role) => meaning(role, places[role].at(-1))),
  ];
}

/** All that helps to judge a statement. `take` is called with a proposal, and `blind` keeps out what kg concluded. */
export function dossier(item, status, options) {
  const part = (produce) => load(h("div"), produce);
  const text = isRelated(item) ? item.method && part(() => sharedContexts(item)) : status.has_text && part(() => sentences(item));
  return [
    part(() => (isRelated(item) ? definitions(item) : grounds(item, options))),
    text,
    !isRelated(item) && !options.blind && allScores(item),
    status.has_text && concordancer(item),
  ];
}

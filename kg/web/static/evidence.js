// What the text says: the sentences behind a triple, and the concordancer.

import { edge, get } from "./api.js";
import { button, count, fill, h, load, note, score, single, words } from "./dom.js";
import { isRelated } from "./judging.js";

const NEAR = 160; // characters shown on each side of a sentence's terms
const LINES = 12;
const MOST_LINES = 10000;

export const citation = ({ source, title, place }) => h("cite", { title: source }, [title || source, place].filter(Boolean).join(", "));

function quotation(hit, item) {
  const before = hit.before.length > NEAR ? `…${hit.before.slice(-NEAR)}` : hit.before;
  const after = hit.after.length > NEAR ? `${hit.after.slice(0, NEAR)}…` : hit.after;
  const [first, second] = hit.subject_first ? ["subject", "object"] : ["object", "subject"];
  const [x, y] = hit.reversed ? [item.object, item.subject] : [item.subject, item.object];
  const differs = !!hit.relation && (hit.reversed || hit.relation !== item.relation);
  return h(
    "blockquote",
    h("p", before, h(`mark.${first}`, hit.first), hit.between, h(`mark.${second}`, hit.second), after),
    h("footer", differs && h("span.against", `Reads as: ${x} ${words(hit.relation)} ${y}`), citation(hit)),
  );
}

async function scores(item) {
  const found = await get("explain", edge(item));
  const cells = (hit) => [hit.a, hit.b, hit.ab, hit.webp].map((value) => h("td.number", score(value)));
  return [
    found.shared_units != null && note(`${count(found.shared_units, "paragraph")} with both terms.`),
    h("dl.scores", found.measures.map((name) => h("div", h("dt", name), h("dd", score(found[name]))))),
    found.patterns.length > 0 &&
      h(
        "table",
        h("tr", h("th", "Pattern"), ["X", "Y", "Both", "webp"].map((name) => h("th.number", name))),
        found.patterns.map((hit) => h("tr", h("td", hit.pattern, hit.reversed && h("i", " reversed")), cells(hit))),
      ),
  ];
}

/** Every measure's value, worked out when someone asks. */
export function allScores(item) {
  const counts = h("div");
  const ontoggle = (event) => event.target.open && load(counts, () => scores(item));
  return h("details", { ontoggle }, h("summary", "All scores and pattern counts"), counts);
}

/** The sentences that hold both terms of a triple. */
export async function sentences(item) {
  const found = await get("evidence", edge(item));
  const hits = [...new Map(found.sentences.map((hit) => [hit.before + hit.between + hit.after, hit])).values()];
  const quotations = hits.map((hit) => quotation(hit, item));
  return [
    h("h3", "Sentences with both terms"),
    quotations.slice(0, 3),
    hits.length > 3 && h("details", h("summary", `${hits.length - 3} more`), quotations.slice(3)),
    !hits.length && note("No sentence has the two terms near each other."),
  ];
}

/** What the ontology means by a statement's terms, where they are concepts. */
export const definitions = (item) =>
  Promise.all(
    ["subject", "object"].map(async (role) => {
      const { label, definition } = await get("concept", { term: item[role] });
      return definition && h("p.definition", h(`mark.${role}`, label), " ", definition);
    }),
  );

/** The contexts that a seed shares with a related term, each with a sentence of both. */
export async function sharedContexts(item) {
  const rows = await get("related", { term: item.subject, method: item.method, why: true, top: item.rank });
  const shared = rows.filter((row) => row.term === item.object && row.context);
  const sentence = (text, role) => {
    const at = text.toLowerCase().indexOf(item[role].toLowerCase());
    const end = at + item[role].length;
    if (at < 0) return h("p", text.slice(0, 2 * NEAR));
    const [before, after] = [text.slice(Math.max(0, at - NEAR), at), text.slice(end, end + NEAR)];
    return h("p", at > NEAR && "…", before, h(`mark.${role}`, text.slice(at, end)), after, end + NEAR < text.length && "…");
  };
  return [
    h("h3", "Shared contexts"),
    shared.map((row) => h("blockquote", h("b", row.context), sentence(row.seed_sentence, "subject"), sentence(row.term_sentence, "object"))),
    !shared.length && note("The two terms share no context directly."),
  ];
}

function keywordLine(hit, role) {
  const line = h(
    "button.line",
    { type: "button", "aria-expanded": "false", onclick: () => (line.ariaExpanded = `${line.ariaExpanded === "false"}`) },
    h("span.left", h("span", hit.left)),
    h(`mark.${role}`, hit.match),
    h("span.right", hit.right),
    citation(hit),
  );
  return line;
}

/** A term in context, or with a `uri`, that concept under all its labels. A line opens to its whole sentence. */
export function concordance(term, { role = "subject", lines = LINES, uri }) {
  const element = h("div.concordance");
  const show = (wanted) =>
    load(element, async () => {
      // Corpora repeat themselves, so ask for more lines than are shown.
      const limit = Math.min(3 * wanted, MOST_LINES);
      const hits = await get("concordance", { term: uri ?? term, limit });
      const distinct = [...new Map(hits.map((hit) => [hit.left + hit.right, hit])).values()];
      const more = limit < MOST_LINES && (hits.length === limit || distinct.length > wanted);
      return [
        distinct.slice(0, wanted).map((hit) => keywordLine(hit, role)),
        more && button("More lines", single(() => show(4 * wanted)), { class: "plain" }),
        !hits.length && h("p.note", `“${term}” does not occur in the text.`),
      ];
    });
  return show(lines);
}

/** Both terms of a statement in context. Each heading is a box in which to look up any other term. */
export function concordancer(item) {
  return (isRelated(item) ? ["object", "subject"] : ["subject", "object"]).map((role) => {
    const lines = h("div", concordance(item[role], { role, lines: 6 }));
    const onchange = ({ target }) => {
      fill(lines, concordance(target.value.trim() || item[role], { role, lines: 6 }));
      target.blur();
    };
    const box = h("input", { value: item[role], "aria-label": `Term to look up, at first the ${role}`, onchange });
    return h("section", h("h3", "In the text", box), lines);
  });
}

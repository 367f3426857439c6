// A small picture of a concept: broader concepts above, narrower ones below, other terms at the sides.

import { address } from "./address.js";
import { svg, words } from "./dom.js";

const [WIDTH, HEIGHT] = [640, 230];
const [MIDDLE, LEVEL] = [WIDTH / 2, HEIGHT / 2];
export const IN_A_ROW = 4;
const AT_THE_SIDES = 6;
const BOX = 152;

function node({ label, term, kind, title, list }, x, y) {
  const longest = kind === "self" ? 40 : 20;
  const text = label.length > longest ? `${label.slice(0, longest - 1)}…` : label;
  const width = 6.6 * text.length + 16;
  const onclick = (event) => {
    event.preventDefault();
    list.focus();
  };
  return svg(
    `a.${kind}`,
    list ? { href: location.hash, onclick } : { href: term && address("concepts", { term }) },
    svg("title", title ?? label),
    svg("rect", { x: x - width / 2, y: y - 12, width, height: 24, rx: kind === "beside" ? 12 : 5 }),
    svg("text", { x, y: y + 4 }, text),
  );
}

function row(concepts, total, list, y) {
  const shown = concepts.slice(0, total > IN_A_ROW ? IN_A_ROW - 1 : IN_A_ROW);
  const items = shown.map(({ label, uri }) => ({ label, term: uri, kind: "concept" }));
  if (total > shown.length) items.push({ label: `${total - shown.length} more`, kind: "rest", list });
  return items.map((item, at) => [item, MIDDLE + (at - (items.length - 1) / 2) * (WIDTH / IN_A_ROW), y]);
}

/** `related` are rows of the thesaurus. They fill the places that the concept's other triples leave.

`lists` has the elements that list all `parents` and `children`, where those are too many to draw.
*/
export function neighbourhood(concept, related, lists) {
  const beside = new Map();
  for (const triple of concept.triples.filter((row) => row.status !== "invalid" && !(row.relation === "is_a" && row.axioms?.length))) {
    const other = concept.names.includes(triple.subject) ? triple.object : triple.subject;
    beside.set(other, `${triple.subject} ${words(triple.relation)} ${triple.object}`);
  }
  for (const { term } of related.filter((pair) => pair.judgment !== 0)) {
    if (!beside.has(term)) beside.set(term, `Related term: ${term}`);
  }
  const sides = [...beside].slice(0, AT_THE_SIDES).map(([term, title], at) => [
    { label: term, term, title, kind: "beside" },
    at % 2 ? WIDTH - BOX / 2 - 4 : BOX / 2 + 4,
    LEVEL + [0, -34, 34][at >> 1],
  ]);
  const placed = [
    ...row(concept.parents, concept.parents.length, lists.parents, 18),
    ...row(concept.children, concept.children_total, lists.children, HEIGHT - 18),
    ...sides,
  ];
  if (!placed.length) return null;
  const line = ([{ kind }, x, y]) =>
    svg(`path.${kind}`, {
      d: kind === "beside"
        ? `M${MIDDLE} ${LEVEL}C${(x + MIDDLE) / 2} ${LEVEL} ${(x + MIDDLE) / 2} ${y} ${x} ${y}`
        : `M${MIDDLE} ${LEVEL}C${MIDDLE} ${(y + LEVEL) / 2} ${x} ${(y + LEVEL) / 2} ${x} ${y}`,
    });
  return svg(
    "svg.neighbourhood",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Broader concepts above, narrower below, related terms beside" },
    placed.map(line),
    placed.map((each) => node(...each)),
    node({ label: concept.label ?? concept.name, kind: "self" }, MIDDLE, LEVEL),
  );
}

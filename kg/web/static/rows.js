// A table of triples, each of which opens its evidence.

import { get } from "./api.js";
import { fill, h, score, verdict, words } from "./dom.js";
import { openDrawer } from "./drawer.js";

function tripleRow(triple, measure, changed) {
  const cells = (row) => [
    h("td.term", row.subject),
    h("td.relation", words(row.relation)),
    h("td.term", row.object),
    h("td.number", score(row[measure ?? row.measure])),
    h("td", verdict(row)),
    h("td.reason", { title: row.reason }, row.reason),
  ];
  // Only this row changes, so that a list that is being worked through keeps still.
  const judged = async () => {
    const [now] = await get("triples", { id: triple.id });
    fill(element, cells(now ?? triple));
    changed?.();
  };
  const open = () => openDrawer(triple, element, judged);
  const element = h("tr", { tabindex: 0, onclick: open, onkeydown: (event) => event.key === "Enter" && open() }, cells(triple));
  return element;
}

/** Without a `measure`, each row shows the score that gave it its verdict. */
export function tripleTable(triples, measure, changed) {
  const head = [h("th", "Subject"), h("th.relation", "Relation"), h("th", "Object")];
  return h(
    "table.triples",
    h("thead", h("tr", head, h("th.number", measure ?? "Score"), h("th.status", "Verdict"), h("th.reason", "Reason"))),
    h("tbody", triples.map((triple) => tripleRow(triple, measure, changed))),
  );
}

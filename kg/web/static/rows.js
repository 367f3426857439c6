// A table of triples, each of which opens its evidence.

import { get } from "./api.js";
import { fill, h, score, verdict, words, written } from "./dom.js";
import { opening } from "./drawer.js";

/** Without a `measure`, each row shows the score that gave it its verdict. */
export function tripleTable(triples, measure) {
  const cells = (row) => [
    h("td.term", written(row, "subject")),
    h("td.relation", words(row.relation)),
    h("td.term", written(row, "object"), row.claim && h("small", row.claim)),
    h("td.number", score(row[measure ?? row.measure])),
    h("td", verdict(row)),
    h("td.reason", { title: row.reason }, row.reason),
  ];
  const rows = new Map(triples.map((triple) => [triple.id, h("tr", opening(triple), cells(triple))]));
  // The same rows stay, so that a list that is being worked through keeps still.
  const onjudged = async () => {
    for (const row of await get("triples", { id: [...rows.keys()] }).catch(() => [])) fill(rows.get(row.id), cells(row));
  };
  const head = [h("th", "Subject"), h("th.relation", "Relation"), h("th", "Object")];
  return h(
    "table.triples",
    { "data-hears": true, onjudged },
    h("thead", h("tr", head, h("th.number", measure ?? "Score"), h("th.status", "Verdict"), h("th.reason", "Reason"))),
    h("tbody", [...rows.values()]),
  );
}

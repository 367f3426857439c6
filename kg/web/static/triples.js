// All triples: filters, the histogram of a measure, and the list.

import { get } from "./api.js";
import { address, blank, button, count, field, h, load, note, searchBox, select, words } from "./dom.js";
import { closeDrawer } from "./drawer.js";
import { histogram } from "./histogram.js";
import { tripleTable } from "./rows.js";

const PAGE = 50;

export function triplesPage(status, parameters) {
  if (!status.triples) {
    return { element: blank("No triples yet", "Run `kg load ontology.owl` or `kg load triples.csv`, or find some in your text with `kg extract`.") };
  }
  const measures = Object.keys(status.thetas);
  const state = { measure: status.measure ?? measures[0], sort: measures.length ? "highest" : "name", ...parameters };
  const selection = () => ({ status: state.status, relation: state.relation, source: state.source, search: state.search });
  const [chart, list] = [h("section.chart"), h("section")];
  const passing = h("input", { type: "checkbox", checked: !!state.passing, onchange: () => change({ passing: passing.checked ? "1" : null }) });

  function drawChart() {
    load(chart, async () => {
      if (!measures.length) return note("Nothing is scored yet. Run `kg validate` to see scores and verdicts here.");
      const found = await get("histogram", { ...selection(), measure: state.measure, theta: state.theta });
      return histogram(found, (theta, typed) => {
        passing.checked = true;
        change({ theta, passing: "1" }, typed);
      });
    });
  }

  function drawList(offset = 0) {
    closeDrawer();
    load(list, async () => {
      const { measure, sort } = state;
      const theta = state.passing ? (state.theta ?? status.thetas[measure]) : null;
      const rows = await get("triples", { ...selection(), measure, theta, sort, offset, limit: PAGE });
      if (!rows.total) return blank("No triple matches", "Loosen a filter, or lower theta.", h("a", { href: address("triples") }, "Clear the filters"));
      const turn = (label, to) => button(label, () => drawList(to), { disabled: to < 0 || to >= rows.total });
      const range = `${count(offset + 1)}–${count(offset + rows.length)} of ${count(rows.total, "triple")}`;
      const pager = () => h("div.pager", h("span", range, theta != null && ` above ${theta}`), turn("Previous", offset - PAGE), turn("Next", offset + PAGE));
      if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
      return [pager(), tripleTable(rows, measure, drawChart), rows.length > 15 && pager()];
    });
  }

  function change(changes, withChart = true) {
    history.replaceState(null, "", address("triples", Object.assign(state, changes)));
    if (withChart) drawChart();
    drawList();
  }

  const filter = (label, name, options) => field(label, select(options, state[name], (value) => change({ [name]: value })));
  const any = ["", "Any"];
  const filters = h(
    "div.filters",
    field("Term", searchBox("Part of a term", state.search, (search) => change({ search }))),
    filter("Relation", "relation", [any, ...status.relations.map((name) => [name, words(name)])]),
    filter("Verdict", "status", [any, "valid", "invalid", "unknown", "unchecked"]),
    filter("Source", "source", [any, ...status.sources]),
    measures.length > 0 && [
      field("Measure", select(measures, state.measure, (measure) => change({ measure, theta: null }))),
      filter("Order", "sort", [["highest", "Highest first"], ["lowest", "Lowest first"], ["name", "By name"]]),
      h("label.check", passing, "Only above theta"),
    ],
  );
  drawChart();
  drawList();
  return { element: h("article.scroll", filters, chart, list) };
}

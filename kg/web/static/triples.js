// All triples: filters, the histogram of a measure, and the list.

import { address, change, following, record } from "./address.js";
import { advice } from "./advice.js";
import { get } from "./api.js";
import { check, choice, documentFilter, paged, pageOf, relationFilter, showValues, termFilter, verdictFilter } from "./controls.js";
import { blank, button, fill, h, load, note, termLink, toast } from "./dom.js";
import { histogram, thetaFault } from "./histogram.js";
import { tripleTable } from "./rows.js";

const FILTERS = ["status", "relation", "source", "document", "concept", "search", "measure", "theta"];
const picked = (parameters) => Object.fromEntries(FILTERS.map((name) => [name, parameters[name]]));

export function triplesPage(status) {
  if (!status.triples) return { element: blank("No triples yet", advice("triples", status)) };
  const measures = Object.keys(status.thetas);
  const [list, about, chart] = [h("section"), h("p.about"), measures.length > 0 && histogram(status.tops)];
  const filters = h(
    "div.filters",
    termFilter(),
    relationFilter(status, { theta: null }),
    verdictFilter(),
    status.sources.length > 1 && choice("Source", "source", [["", "Any"], ...status.sources]),
    documentFilter(status),
    chart && [
      choice("Measure", "measure", measures, { theta: null }),
      choice("Order", "sort", [["highest", "Highest first"], ["lowest", "Lowest first"], ["name", "By name"]]),
      check("Only above theta", "passing"),
    ],
  );

  const drawChart = following(FILTERS, (parameters) => chart && chart.show(picked(parameters)));
  const drawList = following([...FILTERS, "sort", "passing", "page"], (parameters) => {
    const { measure, theta, sort, passing, page, concept } = parameters;
    const all = button("Show all", () => change({ concept: null, page: null }), { class: "plain" });
    fill(about, concept && ["Only the triples of ", termLink(concept), all]);
    load(list, async () => {
      const rows = await pageOf((range) => get("triples", { ...picked(parameters), theta: passing && theta, sort, passing, ...range }), page);
      if (!rows.total) return blank("No triple matches", "Loosen a filter, or lower theta.", h("a", { href: address("triples") }, "Clear the filters"));
      return paged(rows, "triple", tripleTable(rows, measure));
    });
  });

  function show(given) {
    const measure = measures.includes(given.measure) ? given.measure : (status.measure ?? measures[0]);
    const sort = !chart ? "name" : given.status === "invalid" ? "lowest" : "highest";
    const parameters = { sort, ...given, measure };
    const fault = given.theta != null && thetaFault(given.theta, measure, status.tops);
    if (fault) {
      toast(fault);
      record({ theta: (parameters.theta = null) });
    }
    showValues(filters, parameters);
    drawChart(parameters);
    drawList(parameters);
  }

  const unscored = note("Nothing is scored yet. Run `kg validate` to see scores and verdicts here.");
  return { element: h("article.scroll", filters, about, chart ? chart.element : h("section.chart", unscored), list), show };
}

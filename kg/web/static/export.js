// Downloading the enriched ontology and the other formats of `kg export`, after seeing what they will hold.

import { address, following, query, record } from "./address.js";
import { get, request } from "./api.js";
import { check, choice, paged, pageOf, showValues } from "./controls.js";
import { blank, button, count, field, fill, h, load, note, sentence, single, toast } from "./dom.js";
import { opening } from "./drawer.js";

const NAMES = { turtle: "Turtle", rdfxml: "RDF/XML", solr: "Solr", graphml: "GraphML", xlsx: "Excel" };
const TABLES = { triples: "Triples", related: "Related terms", suggestions: "Suggestions" };
const CHANGES = { add: "added", remove: "removed", move: "moved" };

const nameOf = (format) => NAMES[format] ?? format.toUpperCase();

/** What a format that asserts statements will add and leave out, and the rows of either. */
async function plan(options, { left, page, ids }) {
  let summary;
  const fetch = async (range) => Object.assign((summary = await get("export-plan", { ...options, reason: left, ...range })).rows, { total: summary.total });
  const rows = await pageOf(fetch, page);
  const view = (label, reason) => h("a", { href: address("export", { ...options, ids, left: reason }), "aria-current": reason === left && "true" }, label);
  const changes = Object.entries(summary.changes).map(([change, n]) => `${count(n, "statement")} ${CHANGES[change]}`);
  const reasons = Object.entries(summary.left_out).map(([reason, n]) => h("li", view([h("b", `${count(n)}:`), " ", reason], reason)));
  const row = (item) => h("tr", opening(item), h("td", sentence(item)), h("td", item.status), h("td", CHANGES[item.change] ?? "left out", item.new.length > 0 && h("small", `new: ${item.new.join(", ")}`)));
  const head = h("tr", h("th", "Statement"), h("th.status", "Status"), h("th.relation", "In the file"));
  return [
    changes.length
      ? h("p.lead", view([...changes, count(summary.new_concepts, "new concept")].join(", ")))
      : h("p.warning", "This download adds nothing. Accept some statements in Review, or tick a box above."),
    reasons.length > 0 && [h("h3", "Left out"), h("ul.omissions", reasons)],
    rows.total > 0 && paged(rows, "statement", h("table.triples", h("thead", head), h("tbody", rows.map(row)))),
  ];
}

export function exportPage(status) {
  if (!status.concepts && !status.triples && !status.seeds) {
    return { element: blank("Nothing to export", "Start with `kg load ontology.owl documents/`.") };
  }
  const [form, contents] = [h("div"), h("section", { "data-hears": true, onjudged: () => drawContents() })];
  let [shown, drawContents] = [{}, () => {}];

  async function download({ name, suffix }, { format, ...options }, pressed) {
    pressed.disabled = true;
    try {
      const response = await request(`export/${name}${query({ ...options, ids: form.querySelector("[name=ids]")?.value.trim() })}`);
      const href = URL.createObjectURL(await response.blob());
      h("a", { href, download: `${status.workspace}-${options.table ?? "enriched"}${suffix}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    } catch (error) {
      toast(`Nothing was downloaded. ${error.message}`, "failed");
    }
    pressed.disabled = false;
  }

  function draw(formats, parameters) {
    const usual = status.concepts || status.seeds ? "turtle" : "csv";
    const format = formats.find(({ name }) => name === parameters.format) ?? formats.find(({ name }) => name === usual);
    const table = Object.hasOwn(TABLES, parameters.table) ? parameters.table : "triples";
    const { valid, unreviewed, additions_only, ids } = parameters;
    const whole = ["turtle", "rdfxml"].includes(format.name);
    const options = { format: format.name, ...(format.asserts && { valid, unreviewed }), ...(whole && { additions_only }), ...(format.lists && { table }) };
    const focused = form.contains(document.activeElement) && document.activeElement.name;
    fill(
      form,
      h(
        "div.filters",
        choice("Format", "format", formats.map(({ name }) => [name, nameOf(name)]), { left: null }),
        format.lists && choice("Rows", "table", Object.entries(TABLES)),
        format.asserts && field("New concepts' ids from", h("input", { name: "ids", placeholder: "as PO:0030000", oninput: ({ target }) => record({ ids: target.value }) })),
        button(`Download ${nameOf(format.name)}`, single((event) => download(format, options, event.currentTarget)), { class: "primary" }),
      ),
      note(`${format.purpose}.${format.asserts ? " It adds what people have accepted." : ""}`),
      format.asserts && [check("Also add what kg called valid", "valid"), check("Also add those, and what nothing has decided", "unreviewed")],
      whole && check("Write only the additions", "additions_only"),
    );
    showValues(form, (shown = { ...options, ids }));
    if (focused) form.querySelector(`[name=${focused}]`)?.focus();
    const rows = status[format.lists ? table : "triples"];
    const listing = rows ? h("p.lead", `${count(rows, "row")}, whatever their verdicts.`) : h("p.warning", "There are no such rows, so the file will list none.");
    drawContents = () => load(contents, () => (format.asserts ? plan(options, parameters) : listing));
    drawContents();
  }

  let formats;
  const drawForm = following(["format", "table", "valid", "unreviewed", "additions_only", "left", "page"], (parameters) =>
    load(form, async (current) => {
      formats ??= await get("export");
      if (current()) draw(formats, parameters);
    }),
  );
  const show = (parameters) => {
    showValues(form, { ...shown, ids: parameters.ids });
    drawForm(parameters);
  };
  return { element: h("article.scroll.narrow", h("h1", "Export"), form, h("h2", "What the file will hold"), contents), show };
}

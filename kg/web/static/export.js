// Downloading the enriched ontology, and the other formats of `kg export`.

import { get, request } from "./api.js";
import { blank, button, count, field, h, load, query, select, toast } from "./dom.js";

const ONTOLOGIES = { turtle: "Download Turtle", rdfxml: "Download RDF/XML" };
const LISTINGS = ["csv", "tsv", "json"];

export function exportPage(status) {
  if (!status.concepts && !status.triples && !status.seeds) {
    return { element: blank("Nothing to export", "Start with `kg load ontology.owl documents/`.") };
  }
  const unreviewed = h("input", { type: "checkbox" });
  const table = select([["triples", "Triples"], ["related", "Related terms"], ["suggestions", "Suggestions"]], "triples", () => {});

  async function download({ name, suffix }, pressed) {
    pressed.disabled = true;
    try {
      const listed = LISTINGS.includes(name) ? table.value : null;
      const response = await request(`export/${name}${query({ unreviewed: unreviewed.checked, table: listed })}`);
      const href = URL.createObjectURL(await response.blob());
      h("a", { href, download: `${status.workspace}-${listed ?? "enriched"}${suffix}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    } catch (error) {
      toast(error.message, true);
    }
    pressed.disabled = false;
  }

  const offer = (format, label, attributes) => button(label, (event) => download(format, event.currentTarget), attributes);
  const raters = Object.entries(status.raters).map(([name, number]) => `${name} (${count(number)})`);
  const element = load(h("article.scroll.narrow"), async () => {
    const formats = await get("export");
    const others = formats.filter(({ name }) => !(name in ONTOLOGIES));
    return [
      h("h1", "The enriched ontology"),
      h("p.lead", "Your ontology as it was loaded, with the statements and terms that people accepted or that the text supports. Rejected additions are left out."),
      h("p.note", raters.length ? `Judgments by ${raters.join(", ")}.` : "Nobody has judged anything yet."),
      h("div.row", Object.entries(ONTOLOGIES).map(([name, label]) => offer(formats.find((format) => format.name === name), label, { class: "primary" }))),
      h("label.check", unreviewed, "Also add what nobody has judged and no score has decided"),
      h("h2", "Other formats"),
      h("table.formats", others.map((format) =>
        h("tr", h("th", format.name), h("td", format.purpose), h("td", offer(format, "Download", { "aria-label": `Download ${format.name}` }))),
      )),
      field("CSV, TSV and JSON list", table),
    ];
  });
  return { element };
}

// Controls that keep their value in the address, under their `name`.

import { change } from "./address.js";
import { get } from "./api.js";
import { button, count, field, fill, h, searchBox, words } from "./dom.js";

const PAGE = 50;
const OFFERED = 30;

/** Another choice is another list, so the place in the old one goes. */
const choose = (changes, options) => change({ page: null, at: null, after: null, ...changes }, options);

/** Give each named control in `element` its value. */
export function showValues(element, parameters) {
  for (const control of element.querySelectorAll("[name]")) {
    const value = parameters[control.name] ?? "";
    if (control.type === "checkbox") control.checked = !!value;
    else if (control.value.trim() !== value) control.value = value;
  }
}

/** `options` are values, or pairs of a value and its label. A choice also makes the changes in `also`. */
export function choice(label, name, options, also) {
  const items = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const onchange = ({ target }) => choose({ [name]: target.value, ...also });
  return field(label, h("select", { name, "aria-label": label, onchange }, items.map(([value, text]) => h("option", { value }, text))));
}

export const check = (label, name) =>
  h("label.check", h("input", { type: "checkbox", name, onchange: ({ target }) => choose({ [name]: target.checked && "1" }) }), label);

export const termFilter = () =>
  field("Term", Object.assign(searchBox("Part of a term", (search) => choose({ search }, { replace: true })), { name: "search" }));

export const relationFilter = ({ relations }, also) =>
  choice("Relation", "relation", [["", "Any"], ...relations.map((name) => [name, words(name)]).sort((a, b) => a[1].localeCompare(b[1]))], also);

export const verdictFilter = () => choice("Verdict", "status", [["", "Any"], "valid", "invalid", "unknown", "unchecked"]);

/** Documents may be thousands, so the box offers those that match what is typed. */
export function documentFilter(status) {
  if (!status.has_documents) return null;
  const list = h("datalist", { id: "documents" });
  const offer = async (search) => {
    const rows = await get("documents", { search, limit: OFFERED }).catch(() => []);
    if (search !== box.value.trim()) return;
    fill(list, rows.map((row) => h("option", { value: row.document }, count(row.triples, "triple"))));
  };
  const box = searchBox("Any", offer);
  Object.assign(box, { name: "document", ariaLabel: null, onfocus: () => offer(box.value.trim()) });
  box.setAttribute("list", list.id);
  box.addEventListener("change", () => choose({ document: box.value.trim() }));
  box.addEventListener("input", () => box.value || choose({ document: null }));
  return [field("Document", box), list];
}

/** The rows of a page, or of the last one if there are fewer. `fetch` takes an `offset` and a `limit`. */
export async function pageOf(fetch, page) {
  const offset = PAGE * (Math.min(Math.max(parseInt(page) || 1, 1), 10 ** 6) - 1);
  const rows = await fetch({ offset, limit: PAGE });
  return rows.length || !rows.total ? Object.assign(rows, { offset }) : pageOf(fetch, Math.ceil(rows.total / PAGE));
}

/** `table` between the buttons that turn the pages. `noun` says what its `rows` are. */
export function paged(rows, noun, table) {
  const page = rows.offset / PAGE + 1;
  const turn = (label, to, disabled) => button(label, () => change({ page: to > 1 && to, y: null }), { disabled });
  const range = `${count(rows.offset + 1)}–${count(rows.offset + rows.length)} of ${count(rows.total, noun)}`;
  const pager = () => h("div.pager", h("span", range), turn("Previous", page - 1, page === 1), turn("Next", page + 1, page * PAGE >= rows.total));
  return [pager(), table, rows.length > 15 && pager()];
}

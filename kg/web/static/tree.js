// The searchable tree of concepts. A branch is fetched when it is opened.

import { get } from "./api.js";
import { address, button, count, h, load, note, searchBox } from "./dom.js";

const BRANCH = 200;
const MATCHES = 50;

const link = (node, ...more) =>
  h("a", { href: address("concepts", { term: node.uri ?? node.label }), class: node.deprecated && "deprecated" }, node.label, more);

export function conceptTree() {
  const branches = new WeakMap();

  function item(node) {
    const toggle = button("", () => (toggle.ariaExpanded === "true" ? setOpen(false) : setOpen(true)), {
      class: "toggle",
      "aria-expanded": "false",
      "aria-label": `Concepts below ${node.label}`,
      disabled: !node.children,
    });
    const below = h("ul", { hidden: true });
    let fetched;
    const setOpen = (open) => {
      toggle.ariaExpanded = `${open}`;
      below.hidden = !open;
      return (fetched ??= extend(below, node.uri));
    };
    const element = h("li", h("div.node", toggle, link(node, node.children > 0 && h("small", count(node.children)))), below);
    branches.set(element, { node, below, setOpen });
    return element;
  }

  async function extend(list, parent, offset = 0) {
    try {
      const nodes = await get("concepts", { parent, offset, limit: BRANCH });
      const rest = nodes.total - offset - nodes.length;
      const next = () => extend(list, parent, offset + BRANCH).then(() => more.remove());
      const more = h("li", button(`${count(rest)} more`, next, { class: "plain" }));
      list.append(...nodes.map(item), ...(rest ? [more] : []));
      if (!nodes.total && !parent) list.append(h("li", note("No ontology is loaded.")));
    } catch (error) {
      list.append(h("li", note(error.message)));
    }
  }

  async function matches(text) {
    const nodes = await get("concepts", { search: text, limit: MATCHES });
    const hint = (node) => (node.match !== node.label ? `“${node.match}”` : node.parent && `in ${node.parent}`);
    return [
      nodes.map((node) => link(node, h("small", hint(node)))),
      nodes.total > MATCHES && note(`${count(nodes.total - MATCHES)} more match. Type on to narrow them down.`),
      !nodes.total && note("No concept has such a label."),
      h("a.lookup", { href: address("concepts", { term: text }) }, `Look up “${text}” in the text`),
    ];
  }

  const [roots, found] = [h("ul.tree"), h("div.matches", { hidden: true })];
  const search = searchBox("Search concepts", null, (text) => {
    [roots.hidden, found.hidden] = [!!text, !text];
    load(found, () => text && matches(text));
  });
  search.addEventListener("keydown", async (event) => {
    const term = search.value.trim();
    if (event.key === "ArrowDown") found.querySelector("a")?.focus();
    if (event.key !== "Enter" || !term) return;
    const [first] = await get("concepts", { search: term, limit: 1 });
    location.hash = address("concepts", { term: first?.uri ?? first?.label ?? term });
  });
  found.addEventListener("keydown", (event) => {
    const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!side) return;
    event.preventDefault();
    (event.target[side] ?? search).focus();
  });
  const ready = extend(roots);

  /** Open the branches down to a concept, and mark it. */
  async function reveal(concept) {
    await ready;
    let [list, last] = [roots, null];
    for (const { uri } of concept.uri ? [...concept.path, concept] : []) {
      last = [...list.children].find((child) => branches.get(child)?.node.uri === uri);
      if (!last) break;
      if (uri !== concept.uri) await branches.get(last).setOpen(true);
      list = branches.get(last).below;
    }
    roots.querySelector("[aria-current]")?.removeAttribute("aria-current");
    last?.querySelector("a").setAttribute("aria-current", "true");
    last?.firstChild.scrollIntoView({ block: "nearest" });
  }

  return { element: h("nav.sidebar", { "aria-label": "Concepts" }, search, h("div.scroll", roots, found)), search, reveal };
}

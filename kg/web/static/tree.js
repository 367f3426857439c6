// The searchable tree of concepts. A branch is fetched when it is opened.

import { address } from "./address.js";
import { get } from "./api.js";
import { button, count, h, load, note, searchBox, single, toast } from "./dom.js";

const BRANCH = 200;
const MATCHES = 50;

const link = (node, ...more) =>
  h("a", { href: address("concepts", { term: node.uri ?? node.label }), class: node.deprecated && "deprecated" }, node.label, more);

/** The concepts right below `parent`, or the roots. Each is listed once, in whatever way it comes. */
function branch(parent) {
  const [element, rest, items] = [h("ul"), h("li"), new Map()];

  function add(node) {
    const key = node.uri ?? node.label;
    if (!items.has(key)) items.set(key, item(node));
    rest.before(items.get(key).element);
    return items.get(key);
  }

  const extend = (offset) =>
    load(rest, async () => {
      const nodes = await get("concepts", { parent, offset, limit: BRANCH });
      nodes.forEach(add);
      const left = nodes.total - offset - nodes.length;
      if (!nodes.total && !parent) return note("No ontology is loaded.");
      return left > 0 && button(`${count(left)} more`, single(() => extend(offset + BRANCH)), { class: "plain" });
    });

  element.append(rest);
  const ready = new Promise((resolve) => extend(0).addEventListener("drawn", resolve));
  return { element, find: (node) => ready.then(() => items.get(node.uri) ?? add(node)) };
}

function item(node) {
  let below;
  const setOpen = (open) => {
    toggle.ariaExpanded = `${open}`;
    if (!below) element.append((below = branch(node.uri)).element);
    below.element.hidden = !open;
    return below;
  };
  const toggle = button("", single(() => setOpen(toggle.ariaExpanded !== "true")), {
    class: "toggle",
    "aria-expanded": "false",
    "aria-label": `Concepts below ${node.label}`,
    disabled: !node.children,
  });
  const element = h("li", h("div.node", toggle, link(node, node.children > 0 && h("small", count(node.children)))));
  return { element, setOpen };
}

export function conceptTree() {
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

  const top = branch();
  const [roots, found] = [h("div.tree", top.element), h("div.matches", { hidden: true })];
  const search = searchBox("Search concepts", (text) => {
    [roots.hidden, found.hidden] = [!!text, !text];
    load(found, () => text && matches(text));
  });
  search.addEventListener("keydown", async (event) => {
    const term = search.value.trim();
    if (event.key === "ArrowDown") found.querySelector("a")?.focus();
    if (event.key !== "Enter" || !term) return;
    try {
      const [first] = await get("concepts", { search: term, limit: 1 });
      location.hash = address("concepts", { term: first?.uri ?? first?.label ?? term });
    } catch (error) {
      toast(error.message, "failed");
    }
  });
  found.addEventListener("keydown", (event) => {
    const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!side) return;
    event.preventDefault();
    (event.target[side] ?? search).focus();
  });

  /** Open the branches down to a concept, and mark it. */
  async function reveal(concept) {
    let [list, last] = [top, null];
    for (const node of concept.path) list = (await list.find(node)).setOpen(true);
    if (concept.uri) last = (await list.find({ ...concept, label: concept.label ?? concept.uri, children: concept.children_total })).element;
    roots.querySelector("[aria-current]")?.removeAttribute("aria-current");
    last?.querySelector("a").setAttribute("aria-current", "true");
    last?.firstChild.scrollIntoView({ block: "nearest" });
  }

  return { element: h("nav.sidebar", { "aria-label": "Concepts" }, search, h("div.scroll", roots, found)), search, reveal };
}

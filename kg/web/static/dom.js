// Building elements. Strings only ever become text nodes, so no label or sentence can become markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function maker(create) {
  return (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    const element = build(create(tag), attributes, children);
    element.classList.add(...classes);
    return element;
  };
}

/** h("a.quiet", {href}, "text", [more]). The attributes are optional; null and false are left out. */
export const h = maker((tag) => document.createElement(tag));
export const svg = maker((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

const latest = new WeakMap();

/** Fill `element` with what `produce` resolves to, or with its error, unless a later call came first. */
export function load(element, produce) {
  const work = Promise.resolve().then(produce).catch((error) => note(error.message));
  latest.set(element, work);
  element.setAttribute("aria-busy", "true");
  work.then((content) => {
    if (latest.get(element) !== work) return;
    element.removeAttribute("aria-busy");
    fill(element, content);
  });
  return element;
}

/** kg's messages put commands in backticks. */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));
export const note = (text) => h("p.note", prose(text));
export const blank = (title, text, ...more) => h("div.blank", h("h2", title), h("p", prose(text)), more);
export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);
export const field = (label, control) => h("label.field", h("span", label), control);

export const count = (number, noun) =>
  number.toLocaleString("en") + (noun ? ` ${noun}${number === 1 ? "" : "s"}` : "");
export const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);
export const score = (value) => (value == null ? "–" : Math.abs(value) >= 1000 ? count(Math.round(value)) : String(+value.toPrecision(3)));
export const words = (relation) => (relation === "RELATED" ? "is similar to" : relation.replaceAll("_", " "));

export function verdict({ status, judgment }) {
  const judged = judgment === 0 || judgment === 2;
  const name = status ?? "unchecked";
  return h(`span.pill.${name}`, { title: judged && "Decided by people" }, judged ? (judgment ? "accepted" : "rejected") : name);
}

/** `options` are values, or pairs of a value and its label. */
export function select(options, chosen, choose) {
  const items = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h(
    "select",
    { onchange: (event) => choose(event.target.value) },
    items.map(([value, label]) => h("option", { value, selected: value === (chosen ?? "") }, label)),
  );
}

export function searchBox(placeholder, value, search) {
  let timer;
  const oninput = (event) => {
    clearTimeout(timer);
    timer = setTimeout(() => search(event.target.value.trim()), 120);
  };
  return h("input", { type: "search", placeholder, "aria-label": placeholder, value, maxlength: 2000, oninput });
}

export function query(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const address = (page, parameters = {}) => `#/${page}${query(parameters)}`;
export const termLink = (text, term = text) => h("a", { href: address("concepts", { term }) }, text);

/** The key of a shortcut, or null while someone types or uses the browser's own. */
export function shortcut(event) {
  const typing = event.target.closest("input:not([type=checkbox]), select, textarea, dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return null;
  return event.key.length === 1 ? event.key.toLowerCase() : event.key;
}

let toastTimer;

/** A failure stays until it is clicked or the next message comes, since it may mean that nothing was saved. */
export function toast(text, failed = false) {
  const element = document.getElementById("toast");
  Object.assign(fill(element, prose(text)), { hidden: false, className: failed ? "failed" : "" });
  element.onclick = () => (element.hidden = true);
  clearTimeout(toastTimer);
  if (!failed) toastTimer = setTimeout(element.onclick, 2000);
}

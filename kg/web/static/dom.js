// Building elements. Strings only ever become text nodes, so no label or sentence can become markup.

import { address } from "./address.js";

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

/** Send an event to each element that has the attribute `data-hears`. One that has left the page hears nothing. */
export function announce(name) {
  for (const element of document.querySelectorAll("[data-hears]")) element.dispatchEvent(new Event(name));
}

const latest = new WeakMap();

/** Fill `element` with what `produce` resolves to, or with its error, unless a later call came first.

`produce` gets a function that tells whether it is still the latest. If it resolves to undefined, the content stays.
*/
export function load(element, produce) {
  const current = () => latest.get(element) === work;
  const work = Promise.resolve(current).then(produce).catch((error) => {
    if (error.status === undefined) reportError(error); // a fault of the page, and not of a request
    return failed(error, () => load(element, produce));
  });
  latest.set(element, work);
  element.setAttribute("aria-busy", "true");
  work.then((content) => {
    if (!current()) return;
    element.removeAttribute("aria-busy");
    if (content !== undefined) fill(element, content);
    element.dispatchEvent(new Event("drawn", { bubbles: true }));
  });
  return element;
}

/** What failed for want of a connection is tried again as soon as there is one. */
function failed({ message, status }, retry) {
  const unreached = status === 0 || status === 401;
  const again = (unreached || status >= 500) && button("Try again", retry, { class: "plain" });
  return h("p.note", { "data-hears": unreached, onconnected: retry }, prose(message), again);
}

/** kg's messages put commands in backticks. */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));
export const note = (text) => h("p.note", prose(text));
export const blank = (title, text, ...more) => h("div.blank", h("h2", title), h("p", prose(text)), more);
export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);
export const field = (label, control) => h("label.field", h("span", label), control);

/** A click handler that leaves out the second click of a double click. */
export const single = (handle) => (event) => event.detail > 1 || handle(event);

/** A button that is also pressed by any of `keys`, of which it shows the first. */
export const keyed = (label, keys, onclick, attributes) =>
  button([label, h("kbd", { "aria-hidden": "true" }, keys.split(" ")[0])], single(onclick), { "data-keys": keys, ...attributes });

/** Press the button in `element` that has this key, so that a key can only act on what is shown. Tells whether there is one. */
export function press(element, key, event) {
  const found = element.querySelector(`[data-keys~="${CSS.escape(key)}"]`);
  if (found && !event.repeat) found.click(); // a key that is held down must not judge what nobody has read
  return !!found;
}

export const count = (number, noun) =>
  number.toLocaleString("en") + (noun ? ` ${noun}${number === 1 ? "" : "s"}` : "");
export const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);
export const score = (value) => (value == null ? "–" : Math.abs(value) >= 1000 ? count(Math.round(value)) : String(+value.toPrecision(3)));
export const words = (relation) => (relation === "RELATED" ? "is similar to" : relation.replaceAll("_", " "));
/** A statement's "subject" or "object", as its source wrote it. */
export const written = (item, role) => item[`${role}_text`] ?? item[role];
export const sentence = (item) => [written(item, "subject"), " ", h("i", words(item.relation)), " ", written(item, "object")];

export function verdict({ status, judgment, stale }) {
  const judged = judgment === 0 || judgment === 2;
  const name = status ?? "unchecked";
  const title = judged ? "Decided by people" : stale && "Out of date";
  return h(`span.pill.${name}`, { title, "data-stale": !judged && stale }, judged ? (judgment ? "accepted" : "rejected") : name);
}

export function searchBox(placeholder, search) {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => target.isConnected && search(target.value.trim()), 120);
  };
  return h("input", { type: "search", placeholder, "aria-label": placeholder, maxlength: 2000, oninput });
}

export const termLink = (text, term = text) => h("a", { href: address("concepts", { term }) }, text);

/** The key of a shortcut, or null while someone types or uses the browser's own. */
export function shortcut(event) {
  const typing = event.target.closest("input:not([type=checkbox]), select, textarea, dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return null;
  return event.key.length === 1 ? event.key.toLowerCase() : event.key;
}

let toastTimer;

/** `tone` is "done", which goes by itself, or "waiting" or "failed", which stay until a click or the next message. */
export function toast(text, tone = "done") {
  const element = document.getElementById("toast");
  Object.assign(fill(element, prose(text)), { hidden: false, className: tone, onclick: clearToast });
  clearTimeout(toastTimer);
  if (tone === "done") toastTimer = setTimeout(clearToast, 2500);
}

export function clearToast() {
  fill(document.getElementById("toast")).hidden = true;
}

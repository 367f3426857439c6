// The address holds all of a page's state, down to how far it is scrolled. So Back, a reload and a shared
// link all lead to the same place, and a page can be drawn afresh at any time.

const main = document.querySelector("main");

export function query(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const given = pairs.filter(([, value]) => value != null && value !== "" && value !== false);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const address = (page, parameters = {}) => `#/${page}${query(parameters)}`;

export function here() {
  const [, page, search] = location.hash.match(/^#?\/?([^?]*)(.*)/);
  return { page, parameters: Object.fromEntries(new URLSearchParams(search)) };
}

const changed = (changes) => address(here().page, { ...here().parameters, ...changes });

/** Go to this page with other parameters; null removes one. With `replace`, Back does not return here. */
export function change(changes, { replace = false } = {}) {
  keepScroll();
  const next = changed(changes);
  if (next !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", next);
  dispatchEvent(new Event("hashchange"));
}

/** Write into the address what the page shows already. */
export const record = (changes) => history.replaceState(null, "", changed(changes));

/** A function of the parameters, which calls `draw` only when one of those named has changed. */
export function following(names, draw) {
  let last;
  return (parameters) => {
    const now = JSON.stringify(names.map((name) => parameters[name]));
    if (now !== last) draw(parameters);
    last = now;
  };
}

// On a narrow screen the article and its sidebar scroll as one.
const scroller = () => [...main.querySelectorAll("article, .split")].findLast((each) => getComputedStyle(each).overflowY === "auto");
let wanted = null; // how far to scroll, while the content is still arriving
let timer;

function keepScroll() {
  clearTimeout(timer);
  const y = Math.round(scroller()?.scrollTop ?? 0);
  if (wanted == null && y !== Number(here().parameters.y ?? 0)) record({ y: y || null });
}

function scrollToWanted() {
  if (wanted == null) return;
  scroller()?.scrollTo(0, wanted);
  if (!main.querySelector("[aria-busy]")) wanted = null;
}

export function restoreScroll() {
  clearTimeout(timer);
  wanted = Number(here().parameters.y) || 0;
  scrollToWanted();
}

main.addEventListener("drawn", scrollToWanted);
for (const name of ["wheel", "touchmove", "pointerdown", "keydown"]) main.addEventListener(name, () => (wanted = null), { passive: true });
main.addEventListener("scroll", () => (clearTimeout(timer), (timer = setTimeout(keepScroll, 150))), true);
addEventListener("click", keepScroll, true);

// The panel that opens beside a list, with one statement's evidence and the buttons that judge it.

import { change } from "./address.js";
import { edge, get } from "./api.js";
import { button, fill, h, load, press, single, written } from "./dom.js";
import { dossier } from "./grounds.js";
import { answerButtons, answerName, claim, replacing, save } from "./judging.js";
import { isOwn } from "./rater.js";

const [main, drawer] = [document.querySelector("main"), document.getElementById("drawer")];
const STEPS = { j: "next", ArrowDown: "next", k: "previous", ArrowUp: "previous" };
let open = null; // the key of the statement shown

/** The parameters of the address that stand for a statement; with none, for a closed drawer. */
const parametersOf = (item) => ({ s: written(item, "subject"), r: item.relation, o: written(item, "object"), edge: item.id, method: item.method, rank: item.rank });
const keyOf = (item) => JSON.stringify(Object.values(parametersOf(item)).map((value) => `${value ?? ""}`));
const opener = () => [...main.querySelectorAll("[data-opens]")].find((element) => element.dataset.opens === open);
const close = () => change(parametersOf({}));

/** The attributes of a list's element that opens `item`. Going from one to the next adds nothing to the history. */
export function opening(item) {
  const onclick = () => change(parametersOf(item), { replace: !!open });
  const onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), onclick());
  return { tabindex: 0, "data-opens": keyOf(item), onclick, onkeydown };
}

function markOpener() {
  for (const element of main.querySelectorAll("[data-opens]")) element.classList.toggle("chosen", element.dataset.opens === open);
}

function votes(item) {
  const choose = (value) => save([{ item, value }]);
  const refresh = () =>
    load(element, async () => {
      const all = await get("judgments", edge(item));
      const own = all.find(isOwn);
      const others = all.filter((vote) => vote !== own).map((vote) => `${vote.rater}: ${answerName(item, vote.value)}`);
      if (element.contains(document.activeElement)) drawer.focus();
      return [
        answerButtons(item, own?.value, (value) => value !== own?.value && choose(value)),
        own && button("Withdraw", single(() => choose(null)), { class: "plain" }),
        others.length > 0 && h("p.note", others.join(" · ")),
      ];
    });
  const element = h("div.votes", { "data-hears": true, onjudged: refresh }, answerButtons(item, null, choose));
  return refresh();
}

export function showDrawer({ s, r, o, edge: id, method, rank }, status, afresh) {
  const item = s && r && o && { subject: s, relation: r, object: o, id, method, rank };
  const key = item ? keyOf(item) : null;
  if (key === open && !afresh) return;
  if (!item && open) opener()?.focus({ preventScroll: true });
  const moved = key !== open;
  open = key;
  markOpener();
  fill(drawer).hidden = !item;
  if (!item) return;
  const take = (proposed) => save(replacing(item, proposed));
  const cross = button("×", close, { class: "close", "aria-label": "Close" });
  fill(drawer, cross, claim(item, true), votes(item), dossier(item, status, { take }));
  drawer.scrollTop = 0;
  if (moved) drawer.focus();
}

/** Whether the key was the drawer's. */
export function drawerKey(key, event) {
  if (!open) return false;
  if (key === "Escape") close();
  else if (key in STEPS) {
    const neighbour = opener()?.[`${STEPS[key]}ElementSibling`];
    neighbour?.scrollIntoView({ block: "nearest" });
    neighbour?.click();
  } else return press(drawer, key, event);
  return true;
}

main.addEventListener("drawn", markOpener);

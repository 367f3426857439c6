// The panel that opens beside a list, with one statement's evidence and the buttons that judge it.

import { get, judge, statement } from "./api.js";
import { button, fill, h, load, toast } from "./dom.js";
import { answerButtons, answers, answerTo, claim, concordancer, explanation, isRelated, sharedContexts } from "./evidence.js";
import { askRater, rater } from "./rater.js";

const drawer = document.getElementById("drawer");
let open = null;

/** `opener` is the element that stands for `item` in its list, and `changed` is called after a judgment. */
export function openDrawer(item, opener, changed) {
  const [votes, evidence] = [h("div.votes"), h("div")];
  const refresh = () => {
    load(evidence, () => (isRelated(item) ? sharedContexts(item) : explanation(item)));
    load(votes, async () => {
      const all = await get("judgments", statement(item));
      const own = all.find((vote) => vote.rater.toLowerCase() === rater()?.toLowerCase());
      const label = (vote) => answers(item).find(([value]) => value === vote.value)[1].toLowerCase();
      const others = all.filter((vote) => vote !== own).map((vote) => `${vote.rater}: ${label(vote)}`);
      return [
        answerButtons(item, own?.value, (value) => value !== own?.value && choose(value)),
        own && button("Withdraw", () => choose(null), { class: "plain" }),
        others.length > 0 && h("p.note", others.join(" · ")),
      ];
    });
  };
  const choose = async (value) => {
    try {
      const name = rater() ?? (await askRater());
      if (!name) return;
      const [earlier] = await get("judgments", { ...statement(item), rater: name });
      await judge(item, name, value, value === 2 ? earlier?.rank : null);
    } catch (error) {
      return toast(`Not saved. ${error.message}`, true);
    }
    toast(value == null ? "Withdrawn" : "Saved");
    refresh();
    changed();
  };
  closeDrawer();
  open = { item, opener, choose };
  opener.classList.add("chosen");
  const close = button("×", closeDrawer, { class: "close", "aria-label": "Close" });
  fill(drawer, close, claim(item, true), votes, evidence, concordancer(item)).hidden = false;
  drawer.scrollTop = 0;
  refresh();
}

export function closeDrawer() {
  open?.opener.classList.remove("chosen");
  open = null;
  fill(drawer).hidden = true;
}

/** Whether the key was the drawer's. */
export function drawerKey(key, event) {
  if (!open) return false;
  const value = answerTo(open.item, key);
  const side = { j: "next", ArrowDown: "next", k: "previous", ArrowUp: "previous" }[key];
  if (key === "Escape") {
    open.opener.focus();
    closeDrawer();
  } else if (side) {
    const neighbour = open.opener[`${side}ElementSibling`];
    neighbour?.focus();
    neighbour?.click();
  } else if (value === undefined) return false;
  else if (!event.repeat) open.choose(value);
  return true;
}

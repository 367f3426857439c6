// Who is judging. Each browser remembers its own name.

import { get, PATIENCE } from "./api.js";
import { button, count, field, fill, h, single } from "./dom.js";

export const rater = () => localStorage.getItem("rater");
export const isOwn = (vote) => vote.rater.toLowerCase() === rater()?.toLowerCase();

export function showRater() {
  const label = rater() ? ["Judging as ", h("b", rater())] : "Set your name";
  Object.assign(fill(document.getElementById("rater"), label), { hidden: false, onclick: single(askRater) });
}

export function raterForm(raters, done, ...buttons) {
  const input = h("input", { value: rater(), required: true, pattern: ".*\\S.*", maxlength: 100, list: "raters" });
  const onsubmit = (event) => {
    event.preventDefault();
    localStorage.setItem("rater", input.value.trim().replace(/\s+/g, " "));
    done?.();
    dispatchEvent(new Event("outdated"));
  };
  requestAnimationFrame(() => input.focus());
  return h(
    "form.ask",
    { onsubmit },
    h("h2", "Who is judging?"),
    h("p.note", "Judgments are saved under this name. Where several people judge one statement, the majority decides."),
    field("Your name", input),
    h("datalist", { id: "raters" }, Object.entries(raters).map(([value, n]) => h("option", { value }, count(n, "judgment")))),
    h("div.row", h("button.primary", "Continue"), buttons),
  );
}

/** Resolves to the name, or to null if none was ever given. */
export async function askRater() {
  const { raters } = await get("status", {}, { seconds: PATIENCE }).catch(() => ({ raters: {} }));
  const close = () => dialog.close();
  const dialog = h("dialog", raterForm(raters, close, button("Cancel", close)));
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  dialog.remove();
  return rater();
}

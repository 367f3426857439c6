// Asking for an answer and saving it. One save runs at a time, and no answer waits for a later question.

import { edge, get, PATIENCE, request } from "./api.js";
import { announce, h, keyed, termLink, toast, words, written } from "./dom.js";
import { askRater, rater } from "./rater.js";

export const isRelated = (item) => item.relation === "RELATED";

/** The answers to a statement, as [value, label, key, the label once given]. */
const answers = (item) =>
  isRelated(item)
    ? [[2, "Similar", "y", "similar"], [0, "Not similar", "n", "not similar"]]
    : [[2, "Accept", "y", "accepted"], [1, "Partly", "p", "partly"], [0, "Reject", "n", "rejected"]];

export const answerName = (item, chosen) => answers(item).find(([value]) => value === chosen)[3];

export const answerButtons = (item, chosen, choose) =>
  answers(item).map(([value, label, key]) =>
    keyed(label, `${key} ${value}`, () => choose(value), {
      class: `answer value-${value}`,
      "aria-pressed": `${value === chosen}`,
      title: value === 1 && "Not wrong, but a term is incomplete or the relation is too general",
    }),
  );

export function claim(item, linked) {
  const term = (role) => h(`mark.${role}`, linked ? termLink(item[role]) : written(item, role));
  return h("h2.claim", term("subject"), " ", h("span", words(item.relation)), " ", term("object"));
}

/** Taking kg's proposal rejects the axiom, and accepts the one proposed. */
export const replacing = (item, proposed) => [{ item, value: 0 }, { item: proposed, value: 2 }];

export const isSaving = () => document.body.classList.contains("saving");
let unconfirmed = null; // a judgment that was sent and got no reply

/** Save answers of the form {item, value, rank}, all or none. Resolves to whether they are on disk. */
export async function save(given) {
  const name = rater() ?? (await askRater());
  if (!name || isSaving()) return false;
  const judgments = given.map(({ item, value = null, rank = null }) => ({ ...edge(item), rater: name, value, rank }));
  document.body.classList.add("saving");
  toast("Saving…", "waiting");
  try {
    // A server that has stalled would take both answers later, in either order.
    if (unconfirmed) await request("revision", { seconds: PATIENCE });
    [unconfirmed] = judgments;
    const [path, body] = judgments.length > 1 ? ["judgments/batch", { judgments }] : ["judgments", judgments[0]];
    await request(path, { body, seconds: PATIENCE });
    unconfirmed = null;
    toast(judgments[0].value == null ? "Withdrawn" : "Saved");
    announce("judged");
    return true;
  } catch (error) {
    if (error.status) unconfirmed = null;
    toast(`${unconfirmed ? "Not confirmed" : "Not saved"}. ${error.message}`, "failed");
    return false;
  } finally {
    document.body.classList.remove("saving");
  }
}

/** Once the server answers again, say what became of an answer that got no reply. */
export async function settleUnconfirmed() {
  const sent = unconfirmed;
  if (!sent || isSaving()) return;
  const [stored] = await get("judgments", { ...edge(sent), rater: sent.rater }, { seconds: PATIENCE });
  if (sent !== unconfirmed || isSaving()) return;
  unconfirmed = null;
  if ((stored?.value ?? null) !== sent.value || (stored?.rank ?? null) !== sent.rank) return toast("Not saved. Please answer again.", "failed");
  toast("Saved after all");
  dispatchEvent(new Event("outdated"));
}

// One sitting's way through what is to be judged, and back. An answer counts only once it is saved.

import { get, judge } from "./api.js";

export class Queue {
  items = [];
  at = 0;
  /** Statements that still wait, or for related terms, seeds. */
  waiting = 0;
  #skipped = 0;
  #history = [];

  /** `options` are the parameters of /api/review/KIND. */
  constructor(kind, options) {
    Object.assign(this, { kind, options });
  }

  get item() {
    return this.items[this.at];
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  get judged() {
    return new Set(this.#history.flatMap(({ before }) => before.map(([item]) => item)).filter((item) => item.value != null)).size;
  }

  /** The similar terms, in the rater's order; those with no rank come last. */
  get similar() {
    return this.items.filter((item) => item.value === 2).sort((a, b) => (a.rank ?? 2 ** 31) - (b.rank ?? 2 ** 31));
  }

  /** Fetch the next batch. What was left unanswered still waits at the front, so it is stepped over. */
  async next() {
    const open = this.items.filter((item) => item.value == null).length;
    const seed = this.items.length ? null : this.options.seed;
    const chosen = this.items[0]?.subject === this.options.seed;
    const offset = this.#skipped + (this.kind !== "related" ? open : open && !chosen ? 1 : 0);
    const items = await get(`review/${this.kind}`, { ...this.options, seed, offset });
    this.#skipped = offset;
    this.items = items;
    this.waiting = items.total;
    this.at = Math.max(0, items.findIndex((item) => item.value == null));
  }

  /** Related terms wait at the end of a seed's list, so that the similar ones can be ranked. */
  async step(by) {
    if (this.at + by >= this.items.length && this.kind !== "related") await this.next();
    else this.at = Math.max(0, Math.min(this.items.length - 1, this.at + by));
  }

  async answer(value) {
    await this.#change([[this.item, value, value === 2 && this.kind === "related" ? this.item.rank : null]]);
    await this.step(1);
  }

  /** Move a similar term up or down by some places, and save the whole order. */
  async move(item, by) {
    const order = this.similar;
    const from = order.indexOf(item);
    if (from < 0) return;
    order.splice(Math.max(0, from + by), 0, ...order.splice(from, 1));
    this.at = this.items.indexOf(item);
    await this.#change(order.map((each, at) => [each, 2, at + 1]));
  }

  async undo() {
    const last = this.#history.at(-1);
    if (!last) return;
    Object.assign(this, last.place);
    this.#skipped = last.skipped;
    for (const change of last.before) await this.#save(...change);
    this.waiting = last.place.waiting;
    this.#history.pop();
  }

  async #change(changes) {
    const { items, at, waiting } = this;
    const entry = { place: { items, at, waiting }, skipped: this.#skipped, before: [] };
    for (const [item, value, rank] of changes) {
      const before = [item, item.value, this.kind === "related" ? item.rank : null];
      if (before[1] === value && before[2] === rank) continue;
      await this.#save(item, value, rank);
      if (entry.before.push(before) === 1) this.#history.push(entry);
    }
  }

  async #save(item, value = null, rank = null) {
    await judge(item, this.options.rater, value, rank);
    if (this.kind === "related") item.rank = rank;
    else this.waiting += (value == null) - (item.value == null);
    item.value = value;
  }
}

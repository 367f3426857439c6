// The way through what is to be judged, and back. The address names the question: `at` is its id or "end",
// `seed` is the seed of related terms, and `after` asks for whatever follows an id or a seed.

import { change, here, record } from "./address.js";
import { get } from "./api.js";
import { isSaving, replacing, save } from "./judging.js";

const END = "end";

/** What was answered since the page was loaded, for each rater and kind. */
const trails = new Map();

const go = (place, replace = true) => change({ at: null, after: null, y: null, ...place }, { replace });

export class Queue {
  items = [];
  /** The question shown. There is none while it is fetched, and at the end. */
  item = null;
  /** Statements that still wait, or for related terms, seeds. */
  waiting = 0;

  /** `options` are the parameters of /api/review/KIND. */
  constructor(kind, options) {
    const key = `${kind} ${options.rater}`;
    if (!trails.has(key)) trails.set(key, []);
    Object.assign(this, { kind, options, related: kind === "related", trail: trails.get(key) });
  }

  get seed() {
    return this.related ? this.items[0]?.subject : null;
  }

  get judged() {
    return new Set(this.trail.map((entry) => entry.answered).filter(Boolean)).size;
  }

  /** The similar terms, in the rater's order; those with no rank come last. */
  get similar() {
    return this.items.filter((item) => item.value === 2).sort((a, b) => (a.rank ?? 2 ** 31) - (b.rank ?? 2 ** 31));
  }

  /** Take up a place if its items are at hand, and tell whether they were. */
  find({ at, after, seed }) {
    const item = this.items.find(({ id }) => id === at);
    const held = !after && this.items.length > 0 && (!!item || at === END) && (!this.related || seed === this.seed);
    this.item = (held && item) || null;
    return held;
  }

  /** Fetch the items of a place, unless it is no longer `current` by then, and name the question in the address. */
  async fetch({ at, after, seed }, current) {
    const items = await get(`review/${this.kind}`, { ...this.options, ...(this.related ? { seed, after } : { start: after ?? at }) });
    if (!current()) return;
    const first = items.find(({ id }) => id === at) ?? items.find(({ id, value }) => value == null && id !== after);
    Object.assign(this, { items, waiting: items.total, item: (at !== END && first) || null });
    if (items.length) record({ at: this.item?.id ?? END, after: null, seed: this.seed });
  }

  open(item) {
    if (!isSaving()) go({ at: item.id });
  }

  step(by) {
    const at = this.item ? this.items.indexOf(this.item) : this.items.length;
    if (isSaving() || at + by < 0 || at + by > this.items.length) return;
    this.#onto(this.items[at + by]);
  }

  nextSeed() {
    if (!isSaving()) go({ seed: null, after: this.seed }, false);
  }

  restart() {
    this.items = [];
    go({ seed: null }, false);
  }

  /** Save an answer, and go on to the next item that has none, so that one key too many overwrites nothing. */
  async answer(item, value, proposed) {
    const answers = proposed ? replacing(item, proposed) : [{ item, value, rank: value === 2 && this.related ? item.rank : null }];
    if ((await this.#change(answers, item.id)) && here().parameters.at === item.id) {
      this.#onto(this.items.slice(this.items.indexOf(item)).find((each) => each.value == null));
    }
  }

  /** Move a similar term up or down by some places, and save the whole order at once. */
  async move(item, by) {
    const order = this.similar;
    const from = order.indexOf(item);
    if (from < 0) return;
    order.splice(Math.max(0, from + by), 0, ...order.splice(from, 1));
    await this.#change(order.map((each, at) => ({ item: each, value: 2, rank: at + 1 })));
  }

  async undo() {
    const last = this.trail.at(-1);
    if (!last || !(await this.#save(last.before))) return;
    this.trail.pop();
    if (here().page === "review") go(last.place);
  }

  /** Related terms stop at the end of a seed's list, so that the similar ones can be ranked. */
  #onto(item) {
    go(item || this.related ? { at: item?.id ?? END } : { after: this.items.at(-1).id });
  }

  async #change(answers, answered) {
    const before = answers.map(({ item }) => ({ item, value: item.value, rank: this.related ? item.rank : null }));
    const place = { at: this.item?.id ?? END, seed: this.seed };
    return (await this.#save(answers)) && this.trail.push({ before, place, answered });
  }

  async #save(answers) {
    if (!(await save(answers))) return false;
    const open = () => this.items.filter((item) => item.value == null).length;
    const unfinished = () => open() > 0 || (this.similar.length > 1 && this.similar.some((item) => item.rank == null));
    const waiting = () => Number(this.related ? unfinished() : open());
    this.waiting -= waiting();
    for (const { item, value = null, rank = null } of answers) {
      Object.assign(this.items.find(({ id }) => id === item.id) ?? {}, { value }, this.related && { rank });
    }
    this.waiting += waiting();
    return true;
  }
}

// Judging from the keyboard, with the text beside the question.

import { address, blank, button, count, field, fill, h, load, note, score, select, toast, words } from "./dom.js";
import { answerButtons, answerTo, claim, concordancer, definitions, explanation, isRelated } from "./evidence.js";
import { Queue } from "./queue.js";
import { rater, raterForm } from "./rater.js";

const KINDS = {
  triples: ["Triples", "Run `kg load ontology.owl`, `kg load triples.csv` or `kg extract` to get some."],
  related: ["Related terms", "Run `kg thesaurus` to find the terms that the text uses for each concept."],
  suggestions: ["Suggestions", "Run `kg suggest` to find terms that the ontology lacks."],
};
const STEPS = { j: 1, s: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const MOVES = { "[": -1, "]": 1, r: 0 };

const keyed = (label, key) => [label, h("kbd", { "aria-hidden": "true" }, key)];

function entry(item) {
  if (isRelated(item)) return [h("span", item.object), item.methods && h("small", item.methods.map(({ method }) => method).join(" · "))];
  return [h("span", item.subject, " ", h("i", words(item.relation)), " ", item.object), "score" in item && h("small", score(item.score))];
}

function evidence(item, blind) {
  const methods = item.methods?.map(({ method, rank, score: value }) => `${method}: rank ${rank}, score ${score(value)}`);
  return [
    definitions(item),
    methods && h("p.note", methods.join(" · ")),
    item.evidence && !blind && h("p.verdict", h("b", `suggested at ${score(item.score)}`), h("span", item.evidence)),
    !isRelated(item) && load(h("div"), () => explanation(item, blind)),
    concordancer(item),
  ];
}

function ranking(queue, act) {
  const { similar } = queue;
  const arrow = (item, label, by, disabled) =>
    button(by < 0 ? "↑" : "↓", () => act(() => queue.move(item, by)), { "aria-label": `Move ${item.object} ${label}`, disabled });
  const ranked = similar.every((item, at) => item.rank === at + 1);
  return h(
    "section.ranking",
    h("h3", "Most similar first", similar.length > 0 && h("small", ranked ? "order saved" : "not ranked yet")),
    h("ol", similar.map((item, at) =>
      h("li", { class: item === queue.item && "chosen" }, h("span", item.object), arrow(item, "up", -1, !at), arrow(item, "down", 1, at === similar.length - 1)),
    )),
    !similar.length && note("Terms that you call similar gather here, to be put in order."),
    h(
      "div.row",
      !ranked && button(keyed("Keep this order", "r"), () => act(() => queue.move(similar[0], 0))),
      button(keyed("Next seed", "Enter"), () => act(() => queue.next()), { class: queue.items.every((item) => item.value != null) && "primary" }),
    ),
  );
}

function sitting(kind, options, restart) {
  const queue = new Queue(kind, options);
  const [side, question, text] = [h("div.sidebar.queue"), h("div.question"), h("div")];
  const article = h("article.scroll", question, text);
  let shown, ahead;
  let pending = Promise.resolve();

  /** Actions run in the order of the keys, however fast those come. A failure drops those behind it. */
  function act(action) {
    const chain = (pending = pending.then(action).finally(draw));
    chain.catch((error) => {
      if (pending !== chain) return;
      pending = Promise.resolve();
      toast(`That did not go through. ${error.message}`, true);
    });
  }

  function draw() {
    const { item, items } = queue;
    const undo = button(keyed("Undo", "u"), () => act(() => queue.undo()), { disabled: !queue.canUndo });
    const choose = (at) => act(() => (queue.at = at));
    const waiting = kind === "related" ? `${count(queue.waiting, "seed")} to go` : `${count(queue.waiting)} to go`;
    const list = items.map((each, at) => button(entry(each), () => choose(at), { "data-value": each.value, class: each === item && "chosen" }));
    const scrolled = side.querySelector(".terms")?.scrollTop;
    fill(
      side,
      h("p.progress", h("b", kind === "related" && item ? item.subject : KINDS[kind][0]), h("span", `${count(queue.judged)} judged · ${waiting}`)),
      h("div.terms.scroll", list),
      kind === "related" && item && ranking(queue, act),
      h("p.keys", h("kbd", "j"), h("kbd", "k"), " move", kind === "related" && [h("kbd", "["), h("kbd", "]"), " rank up, down"]),
    );
    side.querySelector(".terms").scrollTop = scrolled;
    if (getComputedStyle(article).overflowY === "auto") list[queue.at]?.scrollIntoView({ block: "nearest" });
    if (item) {
      const skip = button(keyed("Skip", "s"), () => act(() => queue.step(1)));
      fill(question, claim(item), h("div.votes", answerButtons(item, item.value, (value) => act(() => queue.answer(value))), skip, undo));
    } else {
      const skipped = queue.waiting > 0 && button("Go back to those skipped", restart);
      const onward = h("div.row", undo, skipped, h("a.button.primary", { href: address("export") }, "Export the ontology"));
      fill(question, blank(skipped ? "You have reached the end" : "Nothing is left for you to judge", "Every answer is saved. `kg evaluate` compares them with the scores.", onward));
    }
    if (item !== shown) {
      fill(text, item && (ahead?.item === item ? ahead.evidence : evidence(item, options.blind)));
      // The next one's evidence is fetched while this one is read.
      const next = items[queue.at + 1];
      ahead = next && { item: next, evidence: evidence(next, options.blind) };
      article.scrollTop = 0;
    }
    shown = item;
  }

  function key(pressed, event) {
    const value = answerTo({ relation: kind === "related" ? "RELATED" : "" }, pressed);
    if (pressed in STEPS) act(() => queue.item && queue.step(STEPS[pressed]));
    else if (event.repeat) return false; // a key that is held down must not judge what nobody has read
    else if (value !== undefined) act(() => queue.item && queue.answer(value));
    else if (pressed === "u") act(() => queue.undo());
    else if (kind !== "related") return false;
    else if (pressed in MOVES) act(() => queue.move(pressed === "r" ? queue.similar[0] : queue.item, MOVES[pressed]));
    else if (pressed === "Enter" && !event.target.closest("a, button, summary")) act(() => queue.item && queue.next());
    else return false;
    return true;
  }

  const element = h("div.split", side, article);
  const failed = (error) => element.replaceWith(blank("Nothing to review here", error.message));
  act(() => queue.next().catch(failed));
  return { element, key };
}

export function reviewPage(status, { kind, seed, order, relation }) {
  if (!Object.hasOwn(KINDS, kind)) kind = "triples";
  const options = { seed, relation, order: order ?? (kind === "suggestions" ? "best" : "random") };
  const body = h("div.body");
  const blind = h("input", { type: "checkbox", checked: localStorage.getItem("blind") === "true" });
  let current;

  function start() {
    localStorage.setItem("blind", blind.checked);
    current = status[kind] && rater() ? sitting(kind, { ...options, rater: rater(), blind: blind.checked }, start) : null;
    const [name, remedy] = KINDS[kind];
    fill(body, current?.element ?? (status[kind] ? raterForm(status.raters, start) : blank(`No ${name.toLowerCase()} yet`, remedy)));
    document.activeElement.blur(); // so that the next key is an answer
  }

  const option = (label, name, choices) =>
    field(label, select(choices, options[name], (value) => (location.hash = address("review", { kind, ...options, [name]: value }))));
  const tabs = Object.entries(KINDS).map(([each, [name]]) =>
    h("a", { href: address("review", { kind: each }), "aria-current": each === kind && "page" }, name),
  );
  const bar = h(
    "div.toolbar",
    h("nav.tabs", { "aria-label": "What to review" }, tabs),
    kind !== "related" && option("Order", "order", [["random", "Random"], ["uncertain", "Most uncertain first"], ["best", "Best first"]]),
    kind === "triples" && option("Relation", "relation", [["", "Any"], ...status.relations.map((name) => [name, words(name)])]),
    h("label.check", blind, "Blind: hide scores and methods"),
  );
  blind.addEventListener("change", start);
  start();
  return { element: h("div.review", bar, body), key: (...pressed) => current?.key(...pressed), renamed: start };
}

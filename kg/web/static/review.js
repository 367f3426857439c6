// Judging from the keyboard, with the evidence beside the question.

import { address, following, here } from "./address.js";
import { advice } from "./advice.js";
import { choice, documentFilter, relationFilter, showValues, verdictFilter } from "./controls.js";
import { blank, button, count, fill, h, keyed, load, note, press, score, sentence, single } from "./dom.js";
import { dossier, passage } from "./grounds.js";
import { answerButtons, claim, isRelated } from "./judging.js";
import { Queue } from "./queue.js";
import { rater, raterForm } from "./rater.js";

const KINDS = { triples: "Triples", related: "Related terms", suggestions: "Suggestions" };
const ORDERS = [["random", "Random"], ["uncertain", "Most uncertain first"], ["best", "Best first"], ["worst", "Worst first"]];
const FILTERS = ["order", "relation", "status", "document"];
const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const MOVES = { "[": -1, "]": 1 };

function entry(item) {
  if (isRelated(item)) return [h("span", item.object), item.methods && h("small", item.methods.map(({ method }) => method).join(" · "))];
  return [h("span", sentence(item)), "score" in item && h("small", score(item.score))];
}

function ranking(queue, move) {
  const { similar } = queue;
  const arrow = (item, label, by, disabled) =>
    button(by < 0 ? "↑" : "↓", () => move(item, by), { "aria-label": `Move ${item.object} ${label}`, disabled });
  const ranked = similar.every((item) => item.rank != null);
  return h(
    "section.ranking",
    h("h3", "Most similar first", similar.length > 0 && h("small", ranked ? "order saved" : "not ranked yet")),
    h("ol", similar.map((item, at) =>
      h("li", { class: item === queue.item && "chosen" }, h("span", item.object), arrow(item, "up", -1, !at), arrow(item, "down", 1, at === similar.length - 1)),
    )),
    !similar.length && note("Terms that you call similar gather here, to be put in order."),
    h(
      "div.row",
      !ranked && keyed("Keep this order", "r", () => move(similar[0], 0)),
      keyed("Next seed", "Enter", () => queue.nextSeed(), { class: !queue.item && "primary" }),
    ),
  );
}

function ending(queue, undo) {
  if (queue.seed) {
    const open = queue.items.some((item) => item.value == null);
    return blank(open ? "You have reached this seed's last term" : "Every term of this seed is judged", "Put the similar ones in order, then go to the next seed.", h("div.row", undo));
  }
  const skipped = queue.waiting > 0 && button("Go back to those skipped", single(() => queue.restart()));
  const onward = [h("a.button", { href: address("judgments") }, "See your judgments"), h("a.button.primary", { href: address("export") }, "Export the result")];
  const filtered = ["relation", "status", "document"].some((name) => queue.options[name]);
  const title = skipped ? "You have reached the end" : `Nothing ${filtered ? "that these filters select " : ""}is left for you to judge`;
  return blank(title, "Every answer is saved. `kg evaluate` compares them with the scores.", h("div.row", undo, skipped, onward));
}

function sitting(kind, options, status) {
  const queue = new Queue(kind, options);
  const [side, question, text] = [h("div.sidebar.queue"), h("div.question"), h("div")];
  const element = h("div.split", side, h("article.scroll", question, text));
  const move = (item, by) => queue.move(item, by).then(() => element.isConnected && show(here().parameters));
  let shown, ahead;

  function evidence(item) {
    const methods = item.methods?.map(({ method, rank, score: value }) => `${method}: rank ${rank}, score ${score(value)}`);
    return [
      methods && h("p.note", methods.join(" · ")),
      item.evidence && !options.blind && h("p.verdict", h("b", `suggested at ${score(item.score)}`), !item.document && h("span", item.evidence)),
      item.evidence && item.document && !options.blind && passage({ triple: item, titles: {} }),
      dossier(item, status, { blind: options.blind, take: (proposed) => queue.answer(item, 0, proposed) }),
    ];
  }

  function drawSide() {
    const { item, items, seed } = queue;
    const waiting = `${count(queue.waiting, queue.related && "seed")} to go`;
    const list = items.map((each) => button(entry(each), () => queue.open(each), { "data-value": each.value, class: each === item && "chosen" }));
    const scrolled = side.querySelector(".terms")?.scrollTop;
    fill(
      side,
      h("p.progress", h("b", seed ?? KINDS[kind]), h("span", `${count(queue.judged)} judged · ${waiting}`)),
      h("div.terms.scroll", list),
      seed && ranking(queue, move),
      h("p.keys", h("kbd", "j"), h("kbd", "k"), " move", queue.related && [h("kbd", "["), h("kbd", "]"), " rank up, down"]),
    );
    side.querySelector(".terms").scrollTop = scrolled;
    if (getComputedStyle(element).overflowY !== "auto") list[items.indexOf(item)]?.scrollIntoView({ block: "nearest" });
  }

  /** Each button is made for the item that is shown with it, and keys only press buttons. */
  function draw() {
    const { item, items } = queue;
    drawSide();
    if (item !== shown) {
      fill(text, item && (ahead?.item === item ? ahead.evidence : evidence(item)));
      // The next one's evidence is fetched while this one is read.
      const next = item && items[items.indexOf(item) + 1];
      ahead = next && { item: next, evidence: evidence(next) };
    }
    shown = item;
    const undo = keyed("Undo", "u", () => queue.undo(), { disabled: !queue.trail.length });
    const answers = item && answerButtons(item, item.value, (value) => queue.answer(item, value));
    fill(question, item ? [claim(item), h("div.votes", answers, keyed("Skip", "s", () => queue.step(1)), undo)] : ending(queue, undo));
  }

  function show(place) {
    const held = queue.find(place);
    if (held) draw();
    else for (const part of [side, question, text]) fill(part);
    load(question, async (current) => {
      if (held) return;
      await queue.fetch(place, () => current() && element.isConnected);
      if (current()) draw();
    });
  }

  function key(pressed, event) {
    if (!side.firstChild || (pressed === "Enter" && event.target.closest("a, button, summary"))) return false;
    if (pressed in STEPS) queue.step(STEPS[pressed]);
    else if (pressed in MOVES && queue.related && !event.repeat) move(queue.item, MOVES[pressed]);
    else return press(element, pressed, event);
    return true;
  }

  return { element, show, key };
}

export function reviewPage(status) {
  const [bar, body] = [h("div.toolbar"), h("div.body")];
  const blind = h("input", { type: "checkbox", checked: localStorage.getItem("blind") === "true" });
  blind.onchange = () => {
    localStorage.setItem("blind", blind.checked);
    dispatchEvent(new Event("outdated"));
  };
  let current;

  const start = following(["kind", ...FILTERS], (parameters) => {
    const { kind } = parameters;
    const tabs = Object.entries(KINDS).map(([each, name]) => h("a", { href: address("review", { kind: each }), "aria-current": each === kind && "page" }, name));
    document.activeElement.blur(); // so that the next key is an answer
    fill(
      bar,
      h("nav.tabs", { "aria-label": "What to review" }, tabs),
      kind !== "related" && choice("Order", "order", ORDERS),
      kind === "triples" && [relationFilter(status), verdictFilter(), documentFilter(status)],
      h("label.check", { title: "Hide scores, verdicts and methods" }, blind, "Blind"),
    );
    showValues(bar, parameters);
    const options = { ...Object.fromEntries(FILTERS.map((name) => [name, parameters[name]])), rater: rater(), blind: blind.checked };
    current = status[kind] && rater() ? sitting(kind, options, status) : null;
    fill(body, current?.element ?? (status[kind] ? raterForm(status.raters) : blank(`No ${KINDS[kind].toLowerCase()} yet`, advice(kind, status))));
  });

  function show(given) {
    const kind = Object.hasOwn(KINDS, given.kind) ? given.kind : "triples";
    start({ order: kind === "suggestions" ? "best" : "random", ...given, kind });
    current?.show(given);
  }

  return { element: h("div.review", bar, body), show, key: (...pressed) => current?.key(...pressed) };
}

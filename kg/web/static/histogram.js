// A measure's scores, with a slider that shows at once what a theta would let through, and a way to apply it.

import { change } from "./address.js";
import { get, request } from "./api.js";
import { button, count, field, fill, h, load, percent, score, single, svg, toast, words } from "./dom.js";

const HEIGHT = 100;

/** What is wrong with a theta as it was typed, if anything. `tops` has each measure's highest value, or null. */
export function thetaFault(text, measure, tops) {
  const [theta, top] = [text.trim() ? Number(text) : NaN, tops[measure]];
  if (theta >= 0 && theta <= (top ?? Number.MAX_VALUE)) return null;
  return `A theta for ${measure} is a number ${top ? `from 0 to ${top}` : "of 0 or more"}.`;
}

function bars({ steps, always_passing: held }) {
  const sizes = steps.slice(0, -1).map((each, at) => each.passing - (at < steps.length - 2 ? steps[at + 1].passing : held));
  const tallest = Math.max(1, ...sizes);
  return sizes.map((size, at) => {
    // By the square root, so that a few triples still show beside thousands.
    const height = size && Math.max(2, HEIGHT * Math.sqrt(size / tallest));
    const range = at < sizes.length - 1 ? `${steps[at].theta} to ${steps[at + 1].theta}` : `above ${steps[at].theta}`;
    return svg("rect", { x: at + 0.08, width: 0.84, y: HEIGHT - height, height }, svg("title", `${count(size, "triple")}: ${range}`));
  });
}

/** The slider and its box stay, whatever becomes of a request. `show` takes the parameters of /api/histogram. */
export function histogram(tops) {
  let [asked, found] = [{}, null];
  const [plot, line] = [svg("svg", { preserveAspectRatio: "none", role: "img", "aria-label": "Histogram of the scores" }), svg("line", { y2: HEIGHT })];
  const [axis, figures, notes, fault] = [h("p.axis"), h("dl.figures", { "aria-live": "polite" }), h("div"), h("p.failure", { role: "alert" })];
  const slider = h("input", { type: "range", "aria-label": "Theta slider" });
  const box = h("input", { inputmode: "decimal" });
  const caveat = h("p.warning", { hidden: true }, "With so low a theta, fewer may become valid: a triple still needs a passage or an axiom that supports it.");
  const apply = button("Apply", single(applyTheta), { class: "primary" });

  function preview({ theta, passing, precision, recall }) {
    slider.value = box.value = theta;
    fill(fault);
    caveat.hidden = theta >= found.grounds_below;
    plot.querySelectorAll("rect").forEach((bar, at) => bar.classList.toggle("passes", found.steps[at].theta >= theta));
    for (const end of ["x1", "x2"]) line.setAttribute(end, theta / slider.step);
    const figure = (value, label) => h("div", h("dd", value), h("dt", label));
    fill(
      figures,
      figure(count(passing), `of ${count(found.triples)} pass`),
      found.judged > 0 && [figure(percent(precision), "precision"), figure(percent(recall), "recall")],
    );
  }

  function draw() {
    const { steps, scored, triples, judged, kept } = found;
    Object.assign(slider, { max: steps.at(-1).theta, step: steps[1].theta });
    fill(plot, bars(found), line).setAttribute("viewBox", `0 0 ${steps.length - 1} ${HEIGHT}`);
    const [zeros, unscored] = [scored - steps[0].passing, triples - scored];
    const hidden = [zeros && `${count(zeros)} that never pass`, unscored && `${count(unscored)} with no score`].filter(Boolean).join(", ");
    fill(axis, h("span", "0"), h("span", hidden && `Not drawn: ${hidden}`), h("span", score(steps.at(-1).theta)));
    fill(apply, asked.relation ? `Apply to “${words(asked.relation)}”` : "Apply to all triples");
    const own = Object.entries(kept).map(([relation, theta]) => `${words(relation)} (${theta})`);
    return [
      h("p.note", judged ? `Precision and recall rest on ${count(judged, "judged triple")}.` : "Judge some triples to see precision and recall."),
      own.length > 0 && h("p.note", `These relations keep their own theta: ${own.join(", ")}. Choose one to change it.`),
      h("details", h("summary", "The same in a terminal"), h("code", found.command)),
    ];
  }

  function show(parameters) {
    asked = parameters;
    load(notes, async (current) => {
      const answer = await get("histogram", parameters);
      if (!current()) return;
      found = answer;
      const content = draw();
      edited &&= [box, slider].includes(document.activeElement);
      if (!edited) preview(found.at);
      return content;
    });
  }

  let edited = false; // whether someone is still dragging or typing, which an answer must not disturb

  /** The theta in the box, or null once it is said what is wrong with it. */
  function typed() {
    const text = box.value.replace(",", ".");
    return fill(fault, thetaFault(text, asked.measure, tops)).textContent ? null : Number(text);
  }

  function settle() {
    const theta = typed();
    edited = theta == null;
    if (!edited) change({ theta, passing: "1", page: null }, { replace: asked.theta != null });
  }

  function slide(by = 0) {
    edited = true;
    if (found) preview(found.steps[Math.max(0, Math.min(found.steps.length - 1, Math.round(slider.value / slider.step) + by))]);
  }

  async function applyTheta() {
    const theta = typed();
    if (theta == null) return;
    apply.disabled = true;
    toast("Applying…", "waiting");
    try {
      const rows = await (await request("theta", { body: { theta, measure: asked.measure, relation: asked.relation } })).json();
      const total = (status) => `${count(rows.reduce((sum, row) => sum + row[status], 0))} ${status}`;
      toast(`Applied: ${["valid", "invalid", "unknown"].map(total).join(", ")}.`);
      if (apply.isConnected) change({ theta: null }, { replace: true });
      dispatchEvent(new Event("committed"));
    } catch (error) {
      toast(`Not applied. ${error.message}`, "failed");
    }
    apply.disabled = false;
  }

  Object.assign(slider, { oninput: () => slide(), onchange: settle });
  Object.assign(box, { oninput: () => (edited = true), onchange: settle });
  box.onkeydown = (event) => {
    const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    slide(by);
    settle();
  };
  const element = h(
    "section.chart",
    { "data-hears": true, onjudged: () => show(asked) },
    h("div.plot", plot, slider, axis),
    h("div.outcome", h("div.row", field("Theta", box), figures, apply), fault, caveat, notes),
  );
  return { element, show };
}

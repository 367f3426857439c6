// A measure's scores, with a slider that shows at once what a theta would let through.

import { count, field, fill, h, percent, score, svg } from "./dom.js";

const HEIGHT = 100;

/** `found` is the answer of /api/histogram. `settle` gets a theta once it is chosen. */
export function histogram(found, settle) {
  const { steps, measure } = found;
  const [step, top] = [steps[1].theta, steps.at(-1).theta];
  const sizes = steps.slice(0, -1).map((each, at) => each.passing - (at < steps.length - 2 ? steps[at + 1].passing : 0));
  const tallest = Math.max(1, ...sizes);
  const bars = sizes.map((size, at) => {
    // By the square root, so that a few triples still show beside thousands.
    const height = size && Math.max(2, HEIGHT * Math.sqrt(size / tallest));
    const range = at < sizes.length - 1 ? `${steps[at].theta} to ${steps[at + 1].theta}` : `above ${steps[at].theta}`;
    return svg("rect", { x: at + 0.08, width: 0.84, y: HEIGHT - height, height }, svg("title", `${count(size, "triple")}: ${range}`));
  });
  const [line, figures, command] = [svg("line", { y2: HEIGHT }), h("dl.figures", { "aria-live": "polite" }), h("code")];
  const slider = h("input", { type: "range", max: top, step, "aria-label": "Theta" });
  const box = h("input", { type: "number", min: 0, step: "any", required: true });

  function show({ theta, passing, precision, recall }) {
    slider.value = box.value = theta;
    bars.forEach((bar, at) => bar.classList.toggle("passes", steps[at].theta >= theta));
    for (const end of ["x1", "x2"]) line.setAttribute(end, theta / step);
    const figure = (value, label) => h("div", h("dd", value), h("dt", label));
    fill(
      figures,
      figure(count(passing), `of ${count(found.triples)} pass`),
      found.judged > 0 && [figure(percent(precision), "precision"), figure(percent(recall), "recall")],
    );
    fill(command, `kg validate --measure ${measure} --theta ${theta}`);
  }

  slider.addEventListener("input", () => show(steps[Math.round(slider.value / step)]));
  slider.addEventListener("change", () => settle(box.value, false));
  box.addEventListener("change", () => box.reportValidity() && settle(box.value, true));
  show(found.at);
  const [zeros, unscored] = [found.scored - steps[0].passing, found.triples - found.scored];
  const hidden = [zeros && `${count(zeros)} at 0`, unscored && `${count(unscored)} with no score`].filter(Boolean).join(", ");
  return [
    h(
      "div.plot",
      svg("svg", { viewBox: `0 0 ${sizes.length} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": `Histogram of ${measure}` }, bars, line),
      slider,
      h("p.axis", h("span", "0"), h("span", hidden && `Not drawn: ${hidden}`), h("span", score(top))),
    ),
    h(
      "div.outcome",
      h("div.row", field("Theta", box), figures),
      h("p.note", found.judged ? `Precision and recall rest on ${count(found.judged, "judged triple")}.` : "Judge some triples to see precision and recall."),
      h("p.note", "To apply it: ", command),
    ),
  ];
}

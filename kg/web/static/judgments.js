// What has been judged, by whom, and where raters disagree. A row opens the drawer, where it can be changed.

import { address, following } from "./address.js";
import { get } from "./api.js";
import { check, paged, pageOf, showValues, termFilter } from "./controls.js";
import { blank, h, load, sentence } from "./dom.js";
import { opening } from "./drawer.js";
import { answerName } from "./judging.js";
import { isOwn, rater } from "./rater.js";

function row(item) {
  const answer = ({ value, rank }) => h(`span.pill.value-${value}`, answerName(item, value), rank && `, rank ${rank}`);
  const own = item.votes.find(isOwn);
  const others = item.votes.filter((vote) => vote !== own).map((vote) => h("span.vote", vote.rater, " ", answer(vote)));
  const outcome = item.judgment == null ? "no majority" : `majority: ${answerName(item, item.judgment)}`;
  return h(
    "tr",
    opening(item),
    h("td", sentence(item)),
    h("td", own && answer(own)),
    h("td", others, item.disputed && h("span.against", `Raters disagree, ${outcome}`)),
  );
}

export function judgmentsPage() {
  let shown;
  const filters = h("div.filters", termFilter(), rater() && check("Also what only others judged", "everyone"), check("Only where raters disagree", "disputed"));
  const draw = () =>
    load(list, async () => {
      const { search, disputed, everyone, page } = shown;
      const rows = await pageOf((range) => get("judged", { search, disputed, rater: !everyone && rater(), ...range }), page);
      const review = h("a", { href: address("review") }, "Go to Review");
      if (!rows.total) return blank(search || disputed ? "No judgment matches" : "No judgments yet", "Each answer is listed here, where it can be changed or withdrawn.", review);
      const head = h("tr", h("th", "Statement"), h("th", "Your answer"), h("th", "Other raters"));
      return paged(rows, "statement", h("table.triples.judged", h("thead", head), h("tbody", rows.map(row))));
    });
  const list = h("section", { "data-hears": true, onjudged: draw });
  const show = following(["search", "disputed", "everyone", "page"], (parameters) => {
    showValues(filters, (shown = parameters));
    draw();
  });
  return { element: h("article.scroll", filters, list), show };
}

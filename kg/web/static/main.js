// The shell: signing in, drawing the page that the address names, and following the workspace.

import { here, restoreScroll } from "./address.js";
import { get, PATIENCE, signIn } from "./api.js";
import { conceptsPage } from "./concepts.js";
import { announce, clearToast, count, field, fill, h, note, prose, shortcut } from "./dom.js";
import { drawerKey, showDrawer } from "./drawer.js";
import { exportPage } from "./export.js";
import { settleUnconfirmed } from "./judging.js";
import { judgmentsPage } from "./judgments.js";
import { showRater } from "./rater.js";
import { referencePage } from "./reference.js";
import { reviewPage } from "./review.js";
import { triplesPage } from "./triples.js";

// A page is made from the workspace's status. It has an `element`, and perhaps handlers: `show` for the
// address's parameters, and `key` for a shortcut.
const PAGES = { concepts: conceptsPage, triples: triplesPage, review: reviewPage, judgments: judgmentsPage, export: exportPage, api: referencePage };
const WATCH = 2000; // milliseconds between looks at the workspace
const [main, gate, banner] = ["main", "#gate", "#banner"].map((selector) => document.querySelector(selector));
let [current, status, revision] = [{}, null, {}];

const pageName = () => (Object.hasOwn(PAGES, here().page) ? here().page : "concepts");

/** `afresh` makes the page again, even if it is the one shown. */
function draw(afresh) {
  const name = pageName();
  for (const link of document.querySelectorAll("#top nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  document.title = `${document.querySelector("#top [aria-current]").textContent} · kg`;
  // The API's description needs no sign-in, and holds what was typed into it.
  if (name !== "api" && !status) return;
  if (current.name !== name || (afresh && name !== "api")) {
    current = { name, ...PAGES[name](status) };
    fill(main, current.element);
  }
  current.show?.(here().parameters);
  if (status) showDrawer(here().parameters, status, afresh);
  restoreScroll();
}

function route() {
  const key = location.hash.match(/^#key=([\w-]+)/)?.[1];
  if (key) {
    localStorage.setItem("key", key);
    history.replaceState(null, "", "#/concepts");
  }
  const arriving = current.name !== pageName();
  if (pageName() === "api" && arriving) showGate(false);
  draw(false);
  if (arriving) watch();
}

/** The form lies over the page, which is as it was once the form has gone. */
function showGate(shown) {
  if (gate.hidden !== shown) return;
  const password = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const failure = h("p.failure", { role: "alert" });
  const onsubmit = (event) => {
    event.preventDefault();
    const refused = (error) => fill(failure, error.status === 401 ? "That password was not accepted." : prose(error.message));
    signIn(password.value).then(look, refused);
  };
  const hint = note("Open the address that `kg serve` printed, or give its password.");
  const form = h("form.ask", { onsubmit }, h("h2", "Sign in"), hint, field("Password", password), failure, h("button.primary", "Sign in"));
  fill(gate, shown && form).hidden = !shown;
  main.inert = document.getElementById("drawer").inert = shown;
  if (shown) password.focus();
  else clearToast();
}

function showBanner(text) {
  if (banner.title !== text) Object.assign(fill(banner, prose(text)), { hidden: !text, title: text });
}

/** Bring the page into line with the workspace, which other commands and other people change. */
async function look() {
  try {
    const now = await get("revision", {}, { seconds: PATIENCE });
    const [committed, judged] = [now.graph !== revision.graph, now.judgments !== revision.judgments];
    if (committed) status = await get("status");
    showGate(false);
    if (now.graph !== revision.graph) {
      const parts = [status.concepts && count(status.concepts, "concept"), count(status.triples, "triple"), count(status.words, "word")];
      fill(document.getElementById("holdings"), h("b", status.workspace), ` ${parts.filter(Boolean).join(" · ")}`);
      redraw();
    } else if (judged) announce("judged");
    revision = now;
    showBanner(status.stale ? `The scores of ${count(status.stale, "triple")} are out of date. Run \`kg validate\`.` : "");
    announce("connected");
    await settleUnconfirmed();
  } catch (error) {
    if (error.status === undefined) throw error;
    showBanner(error.status === 401 ? "" : error.message);
  }
}

function redraw() {
  showRater();
  draw(true);
}

let looking = null;

function watch() {
  if (status || pageName() !== "api") looking ??= look().finally(() => (looking = null));
}

addEventListener("hashchange", route);
addEventListener("outdated", redraw);
addEventListener("committed", look);
addEventListener("signedout", () => showGate(true));
addEventListener("storage", (event) => event.key === "rater" && status && redraw());
addEventListener("keydown", (event) => {
  const key = gate.hidden && shortcut(event);
  if (key && (drawerKey(key, event) || current.key?.(key, event))) event.preventDefault();
});
document.addEventListener("visibilitychange", watch);
setInterval(() => document.hidden || watch(), WATCH);
route();

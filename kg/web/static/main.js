// The shell: signing in, and choosing the page from the address.

import { get, signIn } from "./api.js";
import { conceptsPage } from "./concepts.js";
import { blank, count, field, fill, h, note, prose, shortcut } from "./dom.js";
import { closeDrawer, drawerKey } from "./drawer.js";
import { exportPage } from "./export.js";
import { showRater } from "./rater.js";
import { referencePage } from "./reference.js";
import { reviewPage } from "./review.js";
import { triplesPage } from "./triples.js";

// A page takes the workspace's status and the address's parameters. It returns its `element`, and
// perhaps handlers: `go` for new parameters, `key` for a shortcut, `renamed` for another rater.
const PAGES = { concepts: conceptsPage, triples: triplesPage, review: reviewPage, export: exportPage };
const main = document.querySelector("main");
let current = {};

function show(name, page) {
  current = { name, ...page };
  fill(main, page.element);
}

function signInForm() {
  const password = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const failure = h("p.failure", { role: "alert" });
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(password.value).then(route, () => fill(failure, "That password was not accepted."));
  };
  const hint = note("Open the address that `kg serve` printed, or give its password.");
  return h("form.ask", { onsubmit }, h("h2", "Sign in"), hint, field("Password", password), failure, h("button.primary", "Sign in"));
}

function showStatus(status) {
  const parts = [count(status.concepts, "concept"), count(status.triples, "triple"), count(status.words, "word")];
  fill(document.getElementById("holdings"), h("b", status.workspace), ` ${parts.join(" · ")}`);
  const stale = `The scores of ${count(status.stale, "triple")} are out of date. Run \`kg validate\`.`;
  fill(document.getElementById("banner"), prose(stale)).hidden = !status.stale;
  showRater();
}

async function route() {
  const key = location.hash.match(/^#key=([\w-]+)/)?.[1];
  if (key) {
    localStorage.setItem("key", key);
    history.replaceState(null, "", "#/concepts");
  }
  const { hash } = location;
  const [path, search] = hash.slice(2).split("?");
  const name = path === "api" || Object.hasOwn(PAGES, path) ? path : "concepts";
  const parameters = Object.fromEntries(new URLSearchParams(search));
  for (const link of document.querySelectorAll("#top nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  document.title = `${document.querySelector("#top [aria-current]").textContent} · kg`;
  closeDrawer();
  if (current.name === name && current.go) return current.go(parameters);
  if (name === "api") return show(name, referencePage());
  try {
    const status = await get("status");
    if (location.hash !== hash) return;
    showStatus(status);
    show(name, PAGES[name](status, parameters));
  } catch (error) {
    if (current.name !== "sign-in") show("failure", { element: blank("The workspace cannot be shown", error.message) });
  }
}

addEventListener("hashchange", route);
addEventListener("rater", () => current.renamed?.());
addEventListener("signedout", () => {
  closeDrawer();
  if (current.name !== "sign-in") show("sign-in", { element: signInForm() });
});
addEventListener("keydown", (event) => {
  const key = shortcut(event);
  if (key && (drawerKey(key, event) || current.key?.(key, event))) event.preventDefault();
});
route();

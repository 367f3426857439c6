// Talking to the server. The key is kept by origin and sent as a header, so no other site or port can use it.

import { query } from "./dom.js";

export async function request(path, { body, token = localStorage.getItem("key") } = {}) {
  // A header holds bytes, and a password may hold any letter.
  const bytes = String.fromCharCode(...new TextEncoder().encode(token ?? ""));
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${bytes}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server does not answer. Is `kg serve` still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("signedout"));
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? "The server failed. The terminal of `kg serve` says why.");
}

/** An object, or an array of rows with their `total`. */
export async function get(path, parameters = {}) {
  const response = await request(path + query(parameters));
  const content = await response.json();
  if (Array.isArray(content)) content.total = Number(response.headers.get("x-total-count"));
  return content;
}

export async function signIn(token) {
  const response = await request("session", { body: {}, token });
  localStorage.setItem("key", (await response.json()).key);
}

export const statement = ({ subject, relation, object }) => ({ subject, relation, object });

/** Resolves once the judgment is on disk. */
export const judge = (item, rater, value, rank = null) =>
  request("judgments", { body: { ...statement(item), rater, value, rank } });

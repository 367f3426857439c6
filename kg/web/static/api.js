// Talking to the server. The key is kept by origin and sent as a header, so no other site or port can use it.

import { query } from "./address.js";

/** Seconds to wait for what the server does at once, such as saving an answer. */
export const PATIENCE = 10;

/** An error has the answer's `status`, or 0 if there was no answer. */
const failure = (message, status) => Object.assign(new Error(message), { status });

export async function request(path, { body, seconds, token = localStorage.getItem("key") } = {}) {
  // A header holds bytes, and a password may hold any letter.
  const bytes = String.fromCharCode(...new TextEncoder().encode(token ?? ""));
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${bytes}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal: seconds && AbortSignal.timeout(1000 * seconds),
  }).catch(({ name }) => {
    throw failure(`The server does not answer${name === "TimeoutError" ? ` within ${seconds} seconds` : ""}. Is \`kg serve\` still running?`, 0);
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (token === localStorage.getItem("key")) dispatchEvent(new Event("signedout"));
    throw failure("You need to sign in.", 401);
  }
  const { detail } = await response.json().catch(() => ({}));
  throw failure(detail ?? "The server failed. The terminal of `kg serve` says why.", response.status);
}

/** An object, or an array of rows with their `total`. */
export async function get(path, parameters = {}, options = {}) {
  const response = await request(path + query(parameters), options);
  const content = await response.json();
  if (Array.isArray(content)) content.total = Number(response.headers.get("x-total-count"));
  return content;
}

export async function signIn(token) {
  const response = await request("session", { body: {}, token, seconds: PATIENCE });
  localStorage.setItem("key", (await response.json()).key);
}

/** What names an edge in a request. */
export const edge = ({ subject, relation, object, id }) => ({ subject, relation, object, id });

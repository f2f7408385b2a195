// Calling the API as the dashboard.
import { shared } from "./ui.js";

export const token = shared(localStorage.getItem("token"));
export const linkFailed = shared(false);

token.on((value) => (value ? localStorage.setItem("token", value) : null));
// Signing in one tab signs in the others.
addEventListener("storage", (event) => event.key === "token" && token.set(event.newValue));
addEventListener("hashchange", () => signIn());

// Characters that hide or reorder text. Each is replaced by one, so that highlights stay in place.
const UNSEEN =
  /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
const inert = (_, value) => (typeof value === "string" ? value.replace(UNSEEN, "\ufffd") : value);

export function withQuery(path, query) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value].flat().map((v) => [name, v]),
  );
  const text = new URLSearchParams(pairs.filter(([, value]) => value || value === 0)).toString();
  return text ? `${path}?${text}` : path;
}

export async function request(path, { body, ...options } = {}) {
  const sent = token.get();
  const headers = { Authorization: `Bearer ${sent ?? ""}`, "Content-Type": "application/json" };
  const response = await fetch(path, { ...options, headers, body: JSON.stringify(body) }).catch(
    () => {
      throw Object.assign(new Error("The server is not answering."), {
        hint: "Start it with `counsel serve`.",
      });
    },
  );
  if (response.ok) return response;
  if (response.status === 401 && token.get() === sent) token.set(null);
  const said = await response.json().catch(() => ({ error: response.statusText }));
  const { error, hint, status = response.status } = inPlainWords(said);
  throw Object.assign(new Error(error), { hint, status });
}

/** A validator's words are for programs. What it refuses here is a mistyped address. */
function inPlainWords(said) {
  const [part, name] = said.problems?.[0]?.at ?? [];
  if (part === "path") return { error: "There is no such page", status: 404 };
  if (part !== "query") return said;
  return ["since", "until"].includes(name)
    ? { error: "That is not a date.", hint: "Choose one with a year of four digits." }
    : { error: `This address has a “${name}” that cannot be used.`, hint: "Take it out." };
}

export async function call(path, options) {
  const text = await (await request(path, options)).text();
  return text ? JSON.parse(text, inert) : null;
}

/** Trade the link's one-time code for a token, and take the code out of the address. */
export async function signIn() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  try {
    token.set((await call("/sign-in", { method: "POST", body: { code } })).token);
  } catch {
    linkFailed.set(true);
  }
}

export async function signOut() {
  // A server that has stopped has already forgotten the token.
  await call("/sign-out", { method: "POST" }).catch(() => null);
  localStorage.removeItem("token");
  linkFailed.set(false);
  token.set(null);
}

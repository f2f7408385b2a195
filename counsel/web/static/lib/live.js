// The server's stream of changes. EventSource cannot send a key, so this reads it with fetch.
import { request, token } from "./api.js";
import { shared } from "./ui.js";

/** The last message, with `state`: "connecting", "live" or "offline". */
export const pulse = shared({ state: "connecting", reading: null, reviewed: true, resting: {}, bad_lines: {} });
/**
 * What has just changed: the `advice`, the sessions that have `grown`, and those whose `figures`
 * are due to be fetched again. In either list, null stands for any. `others` is whatever else a
 * page can show, the time included.
 */
export const changes = shared({});

const RETRY_MILLIS = 1500;
const TICK_MILLIS = 60_000;
let current;

export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

export function listen() {
  token.on(connect);
  // A browser allows six connections to a server, so a hidden tab gives its own up.
  document.addEventListener("visibilitychange", connect);
  connect();
  setInterval(tick, TICK_MILLIS);
}

/** Time alone changes what is true: a window's pace, "the last 7 days", the mood. */
function tick() {
  if (document.hidden || pulse.get().state !== "live") return;
  changes.set({ others: true, grown: [], figures: [] });
}

async function connect() {
  current?.abort();
  const { signal } = (current = new AbortController());
  while (token.get() && !document.hidden && !signal.aborted) {
    await read(signal).catch(() => null);
    if (signal.aborted) return;
    pulse.set({ ...pulse.get(), state: "offline", reading: null });
    await pause(RETRY_MILLIS);
  }
}

async function read(signal) {
  const response = await request("/v1/live", { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [rest, isFirst] = ["", true];
  for (let part; !(part = await reader.read()).done;) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((each) => each.startsWith("data:"))) {
      hear(JSON.parse(line.slice(5)), isFirst);
      isFirst = false;
    }
  }
}

function hear(message, isFirst) {
  const last = pulse.get();
  const missed = last.state === "offline";
  pulse.set({ ...message, state: "live" });
  const isNews = missed || message.revision !== last.revision;
  const grown = isNews ? message.sessions : [];
  const rested = Object.keys(last.resting).filter((id) => last.resting[id] !== message.resting[id]);
  const awake = grown?.filter((id) => !Object.hasOwn(message.resting, id));
  const figures = awake ? [...awake, ...rested] : null;
  changes.set({
    // The record can also change with no session growing, as when some are pruned.
    record: figures === null || figures.length > 0 || (isNews && !grown.length),
    advice: missed || message.advice !== last.advice,
    // Anything may have happened while nobody was listening.
    others: isFirst || message.others !== last.others,
    grown,
    figures,
  });
}

export const onRecord = (change) => change.record;
export const onAdvice = (change) => change.advice;
export const onEvents = (id) => (change) => change.grown?.includes(id) ?? true;
export const onFigures = (id) => (change) => change.figures?.includes(id) ?? true;

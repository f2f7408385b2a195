// The record's own terms, as the page says them.
import { capital, spaced } from "../lib/format.js";

const SPEAKERS = {
  prompt: "You",
  slash: "You",
  feedback: "You",
  shell: "You ran",
  reply: "Agent",
  brief: "Task",
  api_error: "API error",
};

export const speaker = (event) =>
  event.marks.includes("headless")
    ? "Script"
    : event.kind === "call"
      ? event.tool
      : event.kind === "hook"
        ? `${event.tool} hook`
        : (SPEAKERS[event.kind] ?? capital(spaced(event.kind)));
export const wentWrong = (event) => !["", "ok", "cancelled"].includes(event.outcome);

const KINDS = {
  brief: "You did not type this. It was handed to the agent, as a plan or a subagent's task is.",
  compaction: "The conversation was summarised here, to make room in the model's context.",
  interrupt: "You stopped the agent here.",
  feedback: "You said this in refusing a call, or in answer to the agent's question.",
};
const OUTCOMES = {
  rejected: "You refused this call.",
  stopped: "You stopped it while it ran.",
  denied: "A permission rule or the sandbox forbade it, or there was nobody to ask.",
  blocked: "A hook blocked it.",
  cancelled: "It was dropped because another call of the same step failed.",
};
const MARKS = {
  headless: "A script sent this, and not a person.",
  queued: "You typed this while the agent was working.",
  background: "The agent started it and did not wait for it.",
  reported: "The output is the subagent's report.",
  approved: "You approved this call by hand.",
  masked: "The agent was told that it succeeded, but its output shows that it failed.",
  empty: "It passed, but no test ran.",
  unconfined: "It ran outside the sandbox.",
  created: "It made a new file.",
  instructions: "The output is a file of the agent's instructions or settings.",
};

/** Sentences that say what is special about an event. */
export const remarksOn = (event) =>
  [
    KINDS[event.kind],
    event.kind !== "hook" && OUTCOMES[event.outcome],
    ...event.marks.map((mark) => MARKS[mark]),
    event.marks.some((mark) => mark.startsWith("key:")) &&
      "It showed a key, which is hidden here. Replace that key.",
  ].filter(Boolean);

export const FILE_LABELS = {
  "deep-read": "read at length",
  reread: "same lines read twice",
  modified: "changed",
  verified: "checks passed afterwards",
  "modified-without-reading": "changed without being read",
  "rechecked-after-failure": "read again after a failure",
};

/** By the name of its colour: the word in the legend, and what it means. */
export const PHASES = {
  explore: ["explore", "Reading and searching."],
  edit: ["edit", "Changing files."],
  verify: ["verify", "Tests, checks and builds that did not fail."],
  failed: ["failed check", "A test, check or build that failed."],
  debug: ["debug", "The work after a failed check, until it passes or you speak."],
  run: ["run", "Other commands, and checks that were refused or ran no test."],
  ship: ["ship", "Commits, pushes and pull requests."],
};

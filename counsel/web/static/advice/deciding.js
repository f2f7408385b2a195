// What can be done about a suggestion. Every action takes the same path, one at a time.
import { call } from "../lib/api.js";
import { useAction } from "../lib/data.js";
import { announce, focus } from "../lib/focus.js";
import { capital, day } from "../lib/format.js";
import { html, useRef } from "../lib/ui.js";
import { Failure } from "../parts/states.js";
import { draftOf, Editor, fits, follow, Reason, useDraft } from "./editor.js";
import { statusOf } from "./status.js";

const DECISIONS = {
  pending: ["accept", "dismiss", "snooze"],
  snoozed: ["accept", "dismiss", "reopen"],
  expired: ["accept", "dismiss"],
  accepted: ["reopen", "dismiss"],
  lapsed: ["reopen", "dismiss"],
  adopted: ["dismiss"],
  dismissed: ["reopen"],
  withdrawn: ["reopen"],
};

function outcome(item) {
  const until = item.snoozed_until ? ` until ${day(item.snoozed_until)}` : "";
  const isDue = item.status === "accepted" && item.fix !== "applied";
  const next = isDue ? ` Nothing is written until you run counsel do ${item.id}.` : "";
  return `Suggestion ${item.id} is ${statusOf(item)}${until}.${next}`;
}

/** `children` are further buttons. `onDone` is told whether there is now a dry run worth showing. */
export function Deciding({ item, reload, onDone, children }) {
  const [words, setWords] = useDraft(`words ${item.id}`);
  const [reason, setReason] = useDraft(`reason ${item.id}`);
  const [group, editButton] = [useRef(), useRef()];
  if (words) follow(words, item);
  const hasNewWords = Boolean(words) && fits(words, item) && words.text.trim() !== item.words.editable.trim();

  // The version makes the server refuse a choice about what is no longer on the screen.
  const post = (verb, { id, version }, body) =>
    call(`/v1/suggestions/${id}/${verb}`, { method: "POST", body: { version, ...body } });
  const [act, { busy, error }] = useAction((job) => job().finally(reload));

  async function saveWords() {
    const saved = hasNewWords ? await post("edit", item, { text: words.text }) : item;
    await reload();
    setWords(null);
    return saved;
  }
  async function save() {
    await saveWords();
    focus(editButton.current ?? group.current);
    onDone(true);
    announce(hasNewWords ? "Your words are saved." : "Nothing was changed.");
  }
  async function decide(verb) {
    // What is accepted is what is in the box.
    const seen = verb === "accept" && words && fits(words, item) ? await saveWords() : item;
    const decided = await post(verb, seen);
    // Another button is about to take this one's place, and a second Enter must not press it.
    focus(group.current);
    if (verb === "dismiss" || !reason?.text) setReason(verb === "dismiss" ? reasonOf(decided) : null);
    onDone(verb === "accept");
    announce(`${seen === item ? "" : "Your words are saved. "}${outcome(decided)}`);
  }
  async function saveReason() {
    await post("dismiss", item, { reason: reason.text });
    close(setReason);
    announce("Your reason is kept.");
  }
  const reasonOf = (dismissed) => ({ text: reason?.text || dismissed.reason || "", isNew: true });
  function close(setDraft, opener) {
    setDraft(null);
    focus(opener ?? group.current);
  }
  // As an action, so that the error of one that failed goes with the box.
  const stopEditing = () => act(async () => close(setWords, editButton.current));
  const asksWhy = reason && (item.status === "dismissed" || reason.text !== "");
  const canEdit = item.words.editor && !["dismissed", "withdrawn"].includes(item.status);

  return html`
    ${words && html`<${Editor} item=${item} draft=${words} setDraft=${setWords} save=${() => act(save)} cancel=${stopEditing} />`}
    ${asksWhy && html`<${Reason} item=${item} draft=${reason} setDraft=${setReason} save=${() => act(saveReason)} cancel=${() => close(setReason)} />`}
    <div class="actions" role="group" aria-label="Actions on suggestion ${item.id}" tabindex="-1" ref=${group}>
      ${DECISIONS[statusOf(item)].map(
        (verb) => html`<button key=${verb} class=${verb === "accept" ? "primary" : ""} aria-disabled=${busy}
          onClick=${() => act(() => decide(verb))}>${verb === "accept" && hasNewWords ? "Accept my words" : capital(verb)}</button>`,
      )}
      ${
        canEdit &&
        html`<button ref=${editButton} class="quiet" aria-expanded=${Boolean(words)}
          onClick=${() => setWords(words ? { ...words, isNew: true } : draftOf(item))}>Edit</button>`
      }
      ${
        item.status === "dismissed" &&
        !reason &&
        html`<button class="quiet" onClick=${() => setReason(reasonOf(item))}>${item.reason ? "Change the reason" : "Give a reason"}</button>`
      }
      ${children}
    </div>
    <${Failure} error=${error} />
  `;
}

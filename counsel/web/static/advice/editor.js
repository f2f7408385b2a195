// The boxes in which the person rewords a remedy, and says why they dismissed it.
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Prose } from "../parts/text.js";

const LONGEST_REASON = 400;
// Kept apart from any page, so that neither a refresh nor a look at the evidence loses them.
const drafts = new Map();

/** What is being typed, if anything, and a function that starts, changes or ends it. */
export function useDraft(name) {
  const [, setVersion] = useState(0);
  function set(draft) {
    drafts.set(name, draft);
    setVersion((n) => n + 1);
  }
  return [drafts.get(name), set];
}

/** A draft remembers what it was started on, which may then change elsewhere. */
export const draftOf = ({ words }) => ({
  ...words.editor,
  text: words.editable,
  was: words.editable,
  isNew: true,
});

/** Words for a rule must never be saved as the command of a hook that has taken its place. */
export const fits = (draft, { words }) => draft.label === words.editor?.label;

/** Until something is typed, the box shows the words as they stand. */
export function follow(draft, item) {
  if (fits(draft, item) && draft.text === draft.was) draft.text = draft.was = item.words.editable;
}

/** Only a box that has just been asked for takes the focus. */
function useBox(draft, setDraft, cancel) {
  const ref = useRef();
  useLayoutEffect(() => {
    if (draft.isNew) ref.current.focus();
    draft.isNew = false;
  });
  return {
    ref,
    value: draft.text,
    onInput: (event) => setDraft({ ...draft, text: event.target.value }),
    onKeyDown: (event) => event.key === "Escape" && !event.isComposing && cancel(),
  };
}

export function Editor({ item, draft, setDraft, save, cancel }) {
  const box = useBox(draft, setDraft, cancel);
  const id = `words-${item.id}`;
  const canSave = fits(draft, item);
  const isOvertaken = canSave && ![draft.was, draft.text.trim()].includes(item.words.editable);
  const notice = canSave
    ? isOvertaken && "These words were changed elsewhere while you were typing. The new ones are above."
    : "This fix was applied or replaced while you were typing, so your words cannot be saved. Copy what you want to keep.";
  return html`<div class="editor">
    <label for=${id}><b>${draft.label}</b></label>
    <p class="muted" id="${id}-use"><${Prose} text=${draft.use} /></p>
    <textarea id=${id} aria-describedby="${id}-use" rows="5" ...${box} />
    ${notice && html`<p class="notice warn" role="alert">${notice}</p>`}
    <div class="actions">
      ${canSave && html`<button class="primary small" onClick=${save}>${isOvertaken ? "Save mine instead" : "Save"}</button>`}
      <button class="small" onClick=${cancel}>Cancel</button>
    </div>
  </div>`;
}

export function Reason({ item, draft, setDraft, save, cancel }) {
  const box = useBox(draft, setDraft, cancel);
  const id = `reason-${item.id}`;
  function submit(event) {
    event.preventDefault();
    if (draft.text.trim()) save();
  }
  return html`<form class="editor" onSubmit=${submit}>
    <label for=${id}><b>Your reason</b> <span class="muted">(optional)</span></label>
    <p class="muted" id="${id}-use">
      It is kept with the suggestion. The judge, which is the model that writes counsel's advice, is told and learns from it.
    </p>
    <input id=${id} aria-describedby="${id}-use" maxlength=${LONGEST_REASON} autocomplete="off" ...${box} />
    <div class="actions">
      <button class="small">${item.status === "dismissed" ? "Keep the reason" : "Dismiss it for this reason"}</button>
      <button class="small quiet" type="button" onClick=${cancel}>Skip</button>
    </div>
  </form>`;
}

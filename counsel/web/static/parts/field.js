// A box whose text is kept in the address, and that is never written to while it is typed in.
import { html, useEffect, useLayoutEffect, useRef } from "../lib/ui.js";

const PAUSE_MILLIS = 250;

/** `onSettled` gets the text once the typing pauses, unless it is invalid or being composed. */
export function Field({ value, onSettled, ...attributes }) {
  const box = useRef();
  const state = useRef({}).current;
  state.onSettled = onSettled;
  // Only a value from elsewhere, such as the Back button, replaces what is in the box.
  useLayoutEffect(() => {
    if (value === state.settled) return;
    clearTimeout(state.timer);
    box.current.value = state.settled = value;
  }, [value]);
  useEffect(() => () => clearTimeout(state.timer), []);

  function settle() {
    const { value: text, validity } = box.current;
    if (validity.valid && text !== state.settled) state.onSettled((state.settled = text));
  }
  function typed(event) {
    clearTimeout(state.timer);
    if (!event.isComposing) state.timer = setTimeout(settle, PAUSE_MILLIS);
  }
  return html`<input ref=${box} ...${attributes} onInput=${typed} oncompositionend=${typed} />`;
}

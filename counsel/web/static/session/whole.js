// A text that the record cut, with a way to read all of it from the agent's log.
import { useData } from "../lib/data.js";
import { html, useState } from "../lib/ui.js";

/**
 * `event` is the id of the event whose `field` was cut to `text`, or nothing if it is all there.
 * `children` draws a text, and `heading` stands beside the button.
 */
export function Whole({ event, field, text, heading, children }) {
  const [isOpen, setOpen] = useState(false);
  const { data, error, stale } = useData(event && isOpen && `/v1/events/${event}/whole`);
  const isRead = isOpen && data && !data.cut.includes(field);
  const said = stale ? "Reading the log…" : (error?.message ?? data?.why_cut);
  return html`
    ${
      (heading || event) &&
      html`<div class="whole">
      ${heading && html`<h3 class="label">${heading}</h3>`}
      ${
        event &&
        html`<button class="quiet small" aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
        ${isRead ? "Show less" : "Show all, from the log"}
      </button>
      <p role="status">${isOpen && said}</p>`
      }
    </div>`
    }
    ${children(isRead ? data[field] : text)}
  `;
}

/** What `Whole` needs to know about one field of an event. */
export const fieldOf = (event, field) => ({
  event: event.cut.includes(field) ? event.id : null,
  field,
  text: event[field],
});

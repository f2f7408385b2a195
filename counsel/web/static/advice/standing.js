// What counsel has written for a suggestion, and the commands that change that.
import { useData } from "../lib/data.js";
import { capital } from "../lib/format.js";
import { onAdvice } from "../lib/live.js";
import { html } from "../lib/ui.js";
import { Badge, Command, Prose } from "../parts/text.js";

const TONES = { applied: "good", missing: "bad", "handed over": "accent" };

/** Its fix goes on acting, whatever was decided about it. */
export const isInForce = (item) => item.fix === "applied" && Boolean(item.words.undo);

export const Standing = ({ item }) => html`
  ${
    item.words.in_force &&
    html`<p class="standing">
    <${Badge} tone=${TONES[item.fix]}>${item.fix}<//>${" "}
    <span class="muted">${item.words.in_force.replace(`${capital(item.fix)}: `, "")}</span>
  </p>`
  }
  ${
    item.status === "dismissed" &&
    isInForce(item) &&
    html`<p class="notice warn">Dismissing takes nothing out. This fix stays in force until you undo it.</p>`
  }
  ${item.warning && html`<p><${Badge} tone="bad">warning<//> <${Prose} text=${item.warning} /></p>`}
  ${item.reason && html`<p class="muted">${item.status === "dismissed" ? "Your reason" : "Why"}: <${Prose} text=${item.reason} /></p>`}
`;

/** Rewording a fix does not change what was written for it. */
export function Unwritten({ item }) {
  const plan = useData(
    item.fix === "applied" && item.words.is_reworded && `/v1/suggestions/${item.id}/preview`,
    onAdvice,
  );
  if (item.fix !== "applied" || plan.data?.applied !== false || plan.data.is_milder) return null;
  return html`<p class="notice warn">The earlier words are still the ones in force. To write yours:</p>
    <${Command} text="counsel do ${item.id}" />`;
}

/** `next` can hold several choices, of which `undo` may be one. */
export function Commands({ next, undo }) {
  const choices = next.split("  or  ").filter((choice) => choice && choice !== undo);
  const step = (label, commands) => html`<div class="next-step">
    <h4 class="label">${label}</h4>
    ${commands.map((command) => html`<${Command} key=${command} text=${command} />`)}
  </div>`;
  return html`${choices.length > 0 && step("In your terminal", choices)}${undo && step("To take it out", [undo])}`;
}

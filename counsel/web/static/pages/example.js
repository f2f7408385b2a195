// A route as a command that runs as it is pasted.
import { withQuery } from "../lib/api.js";
import { html, useState } from "../lib/ui.js";
import { Command } from "../parts/text.js";
import { exampleOf } from "./schemas.js";

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** What to start a field with. Nothing of the user's is ever chosen for a route that changes it. */
function suggested(field, route, known, spec) {
  if (field.schema.examples || field.schema.enum)
    return field.schema.examples?.[0] ?? field.schema.enum[0];
  if (/^\/v1\/(sessions|search)\//.test(route.path)) {
    return spec.components.schemas.NewSession.properties.id.examples[0];
  }
  if (route.method !== "get") return "";
  return (route.path.startsWith("/v1/suggestions/") ? known.suggestion : known[field.name]) ?? "";
}

/** `known` has a `project` and a `suggestion` of the user's, if there are any. */
export function Example({ route, body, spec, known }) {
  const [typed, setTyped] = useState({});
  const fields = (route.parameters ?? []).filter((field) => field.required);
  const values = Object.fromEntries(
    fields.map((field) => [field.name, typed[field.name] ?? suggested(field, route, known, spec)]),
  );
  const path = withQuery(
    route.path.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(values[name])),
    Object.fromEntries(
      fields.filter((field) => field.in === "query").map(({ name }) => [name, values[name]]),
    ),
  );
  const curl = [
    "curl",
    route.method !== "get" && `-X ${route.method.toUpperCase()}`,
    route.responses[200]?.content?.["text/event-stream"] && "-N",
    quoted(location.origin + path),
    route.security && `-H "x-api-key: $COUNSEL_API_KEY"`,
    body && `-d ${quoted(JSON.stringify(exampleOf(body, spec)))}`,
  ];
  const blank = fields.find(({ name }) => values[name] === "");
  return html`
    ${
      fields.length > 0 &&
      html`<div class="filters example">${fields.map(
        ({ name }) => html`<label><code>${name}</code>
        <input value=${values[name]} onInput=${(event) => setTyped({ ...typed, [name]: event.target.value })} /></label>`,
      )}</div>`
    }
    ${
      blank
        ? html`<p class="muted">Fill in <code>${blank.name}</code> to get the command.</p>`
        : html`<${Command} text=${curl.filter(Boolean).join(" ")} />`
    }
  `;
}

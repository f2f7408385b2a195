// API keys: make one, see it once, and revoke it.
import { call } from "../lib/api.js";
import { useAction, useData } from "../lib/data.js";
import { announce, focus } from "../lib/focus.js";
import { day, moment } from "../lib/format.js";
import { html, useRef, useState, useTitle } from "../lib/ui.js";
import { Empty, Failure, Loaded } from "../parts/states.js";
import { Badge, Command, Heading } from "../parts/text.js";

const SCOPES = {
  ingest: "Record its own sessions",
  read: "Read every session, and the advice",
  admin: "All of that, decisions and keys",
};

export function Keys() {
  useTitle("Keys");
  const keys = useData("/v1/keys?limit=1000", () => false);
  const [made, setMade] = useState(null);
  const [create, { busy, error }] = useAction(async (form) => {
    const fields = new FormData(form);
    const body = { name: fields.get("name").trim(), scopes: fields.getAll("scope") };
    if (!body.name) throw new Error("Give the key a name that says what it is for.");
    if (!body.scopes.length) throw new Error("Choose at least one thing that the key may do.");
    setMade(await call("/v1/keys", { method: "POST", body }));
    form.reset();
    announce("The key is made. Copy it now, since it is not shown again.");
    await keys.reload();
  });
  const isRevoked = keys.data?.items.some((key) => key.id === made?.id && key.revoked);
  function submit(event) {
    event.preventDefault();
    create(event.target);
  }
  return html`
    <${Heading} title="API keys" about=${html`For scripts that use <a href="/docs">the API</a> or the Python SDK.`} />
    <form class="panel new-key" onSubmit=${submit}>
      <label class="new-key-name">
        <b>Name</b><input name="name" required maxlength="100" placeholder="What it is for" autocomplete="off" />
      </label>
      ${Object.entries(SCOPES).map(
        ([scope, words]) => html`<label class="scope">
          <input type="checkbox" name="scope" value=${scope} defaultChecked=${scope === "ingest"} />
          <b>${scope}</b><span class="muted">${words}</span>
        </label>`,
      )}
      <button class="primary" aria-disabled=${busy}>Create key</button>
    </form>
    <${Failure} error=${error} />
    ${
      made &&
      !isRevoked &&
      html`<div class="notice good made-key">
      <p><b>Copy the key for “${made.name}” now.</b> It is not shown again.</p>
      <${Command} text=${made.key} />
    </div>`
    }
    <${Loaded} from=${keys}>${({ items }) =>
      items.length
        ? html`<div class="panel table" tabindex="0"><table class="keys">
            <thead><tr>${["Name", "Key", "Scopes", "Created", "Last used"].map((name) => html`<th>${name}</th>`)}<td /></tr></thead>
            <tbody>${items.toReversed().map((key) => html`<${Row} key=${key.id} known=${key} reload=${keys.reload} />`)}</tbody>
          </table></div>`
        : html`<${Empty} title="No keys yet"><p>The dashboard needs none. Make one for each script.</p><//>`}
    <//>
  `;
}

function Row({ known, reload }) {
  const [sure, setSure] = useState(false);
  const row = useRef();
  const [revoke, { error }] = useAction(async () => {
    await call(`/v1/keys/${known.id}`, { method: "DELETE" });
    focus(row.current);
    announce(`The key “${known.name}” is revoked.`);
    await reload();
  });
  // One button asks and takes the question back, so that pressing it twice revokes nothing.
  function ask() {
    setSure(!sure);
    announce(sure ? "The key is kept." : `Revoke “${known.name}” for good? Tab leads to that button.`);
  }
  return html`<tr class=${known.revoked ? "muted" : ""} ref=${row} tabindex="-1">
    <td>${known.name}</td>
    <td><code>${known.prefix}…</code></td>
    <td>${known.scopes.join(", ")}</td>
    <td data-label="Created">${day(known.created)}</td>
    <td data-label="Last used">${known.used ? moment(known.used) : "Never"}</td>
    <td class="end">
      ${
        known.revoked
          ? html`<${Badge}>revoked<//>`
          : html`<button class="small" onClick=${ask}>${sure ? "Keep it" : "Revoke"}</button>${" "}
            ${sure && html`<button class="small danger" onClick=${(click) => click.detail < 2 && revoke()}>Revoke for good</button>`}`
      }
      <${Failure} error=${error} />
    </td>
  </tr>`;
}

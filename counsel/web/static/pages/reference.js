// The API's reference, drawn from /openapi.json.
import { token } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { html, useShared, useTitle } from "../lib/ui.js";
import { Loaded } from "../parts/states.js";
import { Badge, Command, Heading, Prose } from "../parts/text.js";
import { Example } from "./example.js";
import { Fields, fieldsOf } from "./schemas.js";

const ABOUT =
  "Send a key as `Authorization: Bearer KEY` or `x-api-key: KEY`. " +
  "A missing or bad key gets 401, too narrow a scope 403, and too many requests 429.";
const MAKE_KEY = "export COUNSEL_API_KEY=$(counsel keys create examples --scope admin)";
const TONES = { get: "accent", post: "good", delete: "bad" };

export function Reference() {
  useTitle("API");
  const signedIn = useShared(token);
  const known = {
    project: useData(signedIn && "/v1/state").data?.project,
    suggestion: useData(signedIn && "/v1/suggestions?limit=1").data?.items[0]?.id,
  };
  const about = html`<${Prose} text=${ABOUT} />`;
  return html`
    <${Heading} title="API" about=${about}><a class="button" href="/openapi.json" data-leaves>openapi.json</a><//>
    <section class="first-step">
      <p class="muted">The examples need a key, so run this first. The first example starts the session that later ones use.</p>
      <${Command} text=${MAKE_KEY} />
    </section>
    <${Loaded} from=${useData("/openapi.json")}>${(spec) => {
      const routes = Object.entries(spec.paths).flatMap(([path, methods]) =>
        Object.entries(methods).map(([method, route]) => ({ ...route, path, method })),
      );
      return [...Map.groupBy(routes, (route) => route.tags[0])].map(
        ([tag, some]) => html`<section>
          <h2 class="label">${tag}</h2>
          <div class="panel routes">${some.map((route) => html`<${Route} route=${route} spec=${spec} known=${known} />`)}</div>
        </section>`,
      );
    }}<//>
  `;
}

function Route({ route, spec, known }) {
  const scope = route.security?.[0].HTTPBearer[0];
  const schemaOf = (part) => part?.content?.["application/json"]?.schema;
  const body = schemaOf(route.requestBody);
  const answer = schemaOf(route.responses[201] ?? route.responses[200]);
  return html`<details>
    <summary>
      <${Badge} tone=${TONES[route.method]}>${route.method.toUpperCase()}<//>
      <code>${route.path}</code>
      <span class="muted"><${Prose} text=${route.description} /></span>
      <${Badge}>${scope ?? "no key"}<//>
    </summary>
    <div class="route">
      <${Example} route=${route} body=${body} spec=${spec} known=${known} />
      <${Fields} title="Parameters" fields=${route.parameters ?? []} spec=${spec} />
      <${Fields} title="Body" fields=${fieldsOf(body, spec)} spec=${spec} />
      <${Fields} title="Answer" fields=${fieldsOf(answer, spec).map((field) => ({ ...field, required: false }))} spec=${spec} />
    </div>
  </details>`;
}

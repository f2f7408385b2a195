// Advice that was taken, ready to paste into any agent's memory.
import { withQuery } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { count } from "../lib/format.js";
import { onAdvice } from "../lib/live.js";
import { choose } from "../lib/router.js";
import { html, useTitle } from "../lib/ui.js";
import { optionsOf, Select, useChoices } from "../parts/choosing.js";
import { Empty, Loaded } from "../parts/states.js";
import { Copy, Heading } from "../parts/text.js";

export function Lessons({ query }) {
  useTitle("Lessons");
  const options = [["", "All projects"], ...optionsOf(useChoices(), "project")];
  const lessons = useData(
    withQuery("/v1/lessons", { project: query.project, limit: 1000 }),
    onAdvice,
  );
  return html`
    <${Heading} title="Lessons" about="The advice that you took, as Markdown for any agent's memory.">
      <${Select} label="project" value=${query.project} options=${options}
        onChange=${(project) => choose({ project })} />
    <//>
    <${Loaded} from=${lessons}>${({ total, markdown }) =>
      total
        ? html`<section class="panel lessons">
            <header><h2>${count(total, "lesson")}</h2><${Copy} text=${markdown} label="Copy as Markdown" kind="primary" /></header>
            <pre>${markdown}</pre>
          </section>`
        : html`<${Empty} title="No lessons yet"><p>An edit appears here once it is written, and a rule or a hint when you accept <a href="/">its suggestion</a>.</p><//>`}
    <//>
  `;
}

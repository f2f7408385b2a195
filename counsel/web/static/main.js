import { Home } from "./advice/home.js";
import { Lessons } from "./advice/lessons.js";
import { Rules } from "./advice/rules.js";
import { Suggestion } from "./advice/suggestion.js";
import { signIn, token } from "./lib/api.js";
import { listen } from "./lib/live.js";
import { address } from "./lib/router.js";
import { html, render, useShared } from "./lib/ui.js";
import { Keys } from "./pages/keys.js";
import { Reference } from "./pages/reference.js";
import { SignedOut } from "./pages/signed-out.js";
import { Missing } from "./parts/states.js";
import { Shell } from "./parts/shell.js";
import { Compare } from "./reports/compare.js";
import { Limits } from "./reports/limits.js";
import { Overview } from "./reports/overview.js";
import { Sessions } from "./reports/sessions.js";
import { Session } from "./session/session.js";

const PAGES = [
  [/^\/$/, Home, "/"],
  [/^\/suggestions\/(\d{1,15})$/, Suggestion, "/"],
  [/^\/rules$/, Rules, "/rules"],
  [/^\/lessons$/, Lessons, "/lessons"],
  [/^\/overview$/, Overview, "/overview"],
  [/^\/limits$/, Limits, "/overview"],
  [/^\/compare$/, Compare, "/overview"],
  [/^\/sessions$/, Sessions, "/sessions"],
  [/^\/sessions\/(.+)$/, Session, "/sessions"],
  [/^\/keys$/, Keys, "/keys"],
  [/^\/docs$/, Reference, "/docs"],
];

function pageAt(path) {
  const [pattern, page, section] = PAGES.find(([p]) => p.test(path)) ?? [/$/, Missing];
  try {
    return [page, section, decodeURIComponent(path.match(pattern)[1] ?? "")];
  } catch {
    return [Missing, section];
  }
}

function App() {
  const { path, query } = useShared(address);
  const signedIn = useShared(token);
  const [found, section, id] = pageAt(path);
  const Page = signedIn || found === Reference ? found : SignedOut;
  return html`<${Shell} section=${section} session=${Page === Session && id}><${Page} key=${path} id=${id} query=${query} /><//>`;
}

await signIn();
listen();
render(html`<${App} />`, document.getElementById("app"));

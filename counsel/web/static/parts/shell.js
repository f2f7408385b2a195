// What is around every page: the navigation, the Live mark and the theme.
import { signOut, token } from "../lib/api.js";
import { announcement } from "../lib/focus.js";
import { percent } from "../lib/format.js";
import { pulse } from "../lib/live.js";
import { go } from "../lib/router.js";
import { html, useEffect, useShared, useState } from "../lib/ui.js";

const SECTIONS = [
  ["/", "Counsel"],
  ["/rules", "Rules"],
  ["/lessons", "Lessons"],
  ["/overview", "Overview"],
  ["/sessions", "Sessions"],
  ["/keys", "Keys"],
  ["/docs", "API"],
];
const NEXT_THEME = { system: "light", light: "dark", dark: "system" };
const THEME_ICONS = {
  system: html`<circle cx="10" cy="10" r="6.5" /><path d="M10 3.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />`,
  light: html`<circle cx="10" cy="10" r="3.2" />
    <path d="M10 2v2M10 16v2M2 10h2M16 10h2M4.3 4.3l1.4 1.4M14.3 14.3l1.4 1.4M4.3 15.7l1.4-1.4M14.3 5.7l1.4-1.4" />`,
  dark: html`<path d="M16.5 11.8A7 7 0 0 1 8.2 3.5a7 7 0 1 0 8.3 8.3z" />`,
};
const EXIT_ICON = html`<path d="M8 3.5H4.5v13H8M9 10h8M14 7l3 3-3 3" />`;

export function Shell({ section, session, children }) {
  const { problem, state, bad_lines } = useShared(pulse);
  // The address may hold only the start of the id.
  const badLines = session && Object.entries(bad_lines).find(([id]) => id.startsWith(session))?.[1];
  const signedIn = useShared(token);
  useEffect(() => addEventListener("keydown", searchOnSlash), []);
  return html`
    <button class="skip" onClick=${() => document.querySelector("main").focus()}>Skip to the page</button>
    <header class="bar">
      <div class="bar-inner">
        <a class="brand" href="/"><img src="/faces/content.svg" alt="" width="24" height="24" />counsel</a>
        <nav aria-label="Pages">
          ${SECTIONS.map(
            ([href, name]) =>
              html`<a href=${href} aria-current=${href === section ? "page" : null}>${name}</a>`,
          )}
        </nav>
        ${signedIn && html`<${LiveMark} />`}
        <${Theme} />
        ${signedIn && html`<${Icon} label="Sign out" onClick=${signOut}>${EXIT_ICON}<//>`}
      </div>
    </header>
    <main tabindex="-1">
      ${problem && state === "live" && html`<p class="notice bad" role="alert">${problem}</p>`}
      ${badLines && html`<p class="notice warn bad-lines" role="status">${badLines}</p>`}
      ${children}
    </main>
    <${Announcer} />
    ${
      signedIn &&
      state === "offline" &&
      html`<p class="notice bad stopped" role="alert">
      <b>The server has stopped,</b> so this page is out of date. Start it with <code>counsel serve</code>.
    </p>`
    }
  `;
}

const Announcer = () => html`<p class="announcer" aria-live="polite">${useShared(announcement)}</p>`;

function LiveMark() {
  const { state, reading, problem } = useShared(pulse);
  const [tone, text, why] =
    state === "offline"
      ? ["bad", "Offline", "The server has stopped. Start it with: counsel serve"]
      : state === "connecting"
        ? ["", "Connecting", ""]
        : problem
          ? ["bad", "Paused", problem]
          : reading !== null
            ? [
                "warn",
                `Reading logs ${reading ? percent(reading) : ""}`,
                "Pages fill in as it goes",
              ]
            : ["good", "Live", "This page updates by itself"];
  return html`<span class="live ${tone}" role="status" title=${why}>${text}</span>`;
}

function Theme() {
  const [theme, setTheme] = useState(document.documentElement.dataset.theme);
  function change() {
    const next = NEXT_THEME[theme] ?? "system";
    localStorage.setItem("theme", (document.documentElement.dataset.theme = next));
    setTheme(next);
  }
  return html`<${Icon} label="Theme: ${theme}" onClick=${change}>${THEME_ICONS[theme]}<//>`;
}

const Icon = ({ label, onClick, children }) => html`
  <button class="icon" onClick=${onClick} aria-label=${label} title=${label}>
    <svg viewBox="0 0 20 20" aria-hidden="true">${children}</svg>
  </button>
`;

function searchOnSlash(event) {
  const isTyping = event.target.closest("input, select, textarea");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping) return;
  event.preventDefault();
  if (location.pathname !== "/sessions") go("/sessions");
  requestAnimationFrame(() => document.querySelector("input[type=search]")?.focus());
}

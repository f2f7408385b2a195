import { html } from "../lib/ui.js";
import { Tabs } from "../parts/text.js";

const REPORTS = [
  ["/overview", "Usage"],
  ["/limits", "Limits"],
  ["/compare", "Compare"],
];

export const ReportTabs = () =>
  html`<${Tabs} label="Reports" items=${REPORTS.map(([path, name]) => [path, name, path === location.pathname])} />`;

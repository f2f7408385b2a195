// Files by folder. A file's area is how often it was touched, and its colour what became of it.
import { baseName, count, number } from "../lib/format.js";
import { html, useMemo, useSize, useState } from "../lib/ui.js";
import { hierarchy, treemap } from "../vendor/d3-hierarchy.js";

const MOST_FILES = 400;
const FOLDER_NAME = 20;
const STATES = { read: "only read", modified: "changed", verified: "changed, then checks passed" };

const stateOf = (file) =>
  Object.keys(STATES).findLast((state) => file.labels.includes(state)) ?? "read";
const folderOf = (path) => path.slice(0, -baseName(path).length) || "./";
const box = (node) => ({
  left: `${node.x0}px`,
  top: `${node.y0}px`,
  width: `${node.x1 - node.x0}px`,
  height: `${node.y1 - node.y0}px`,
});
const hasRoom = (node) => node.y1 - node.y0 > 2.5 * FOLDER_NAME && node.x1 - node.x0 > 50;

function laidOut(files, width, height) {
  const folders = Map.groupBy(files, (file) => folderOf(file.path));
  const root = hierarchy({ children: [...folders].map(([name, children]) => ({ name, children })) })
    .sum((node) => (node.path ? node.reads + node.writes : 0))
    .sort((one, other) => other.value - one.value);
  return treemap()
    .size([width, height])
    .round(true)
    .paddingInner((node) => (node.depth ? 2 : 6))
    .paddingTop((node) => (node.depth && hasRoom(node) ? FOLDER_NAME : 0))(root);
}

export function Treemap({ files, chosen, choose, onClick }) {
  const [ref, { width, height }] = useSize();
  const [hasAll, setAll] = useState(false);
  const root = useMemo(
    () => laidOut(hasAll ? files : files.slice(0, MOST_FILES), width, height),
    [files, hasAll, width, height],
  );
  const leaves = root.leaves();
  const current = Math.max(
    0,
    leaves.findIndex((leaf) => leaf.data.path === chosen),
  );
  function move(event) {
    const next =
      current + ({ ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key] ?? NaN);
    if (!leaves[next]) return;
    event.preventDefault();
    choose(leaves[next].data.path);
    ref.current.querySelectorAll("button")[next].focus();
  }
  return html`<figure class="panel" onClick=${onClick}>
    <div class="treemap" ref=${ref} onKeyDown=${move}>
      ${root.children
        .filter(hasRoom)
        .map(
          (folder) =>
            html`<span class="path muted" style=${box(folder)} title=${folder.data.name}><bdi>${folder.data.name}</bdi></span>`,
        )}
      ${leaves.map((leaf, place) => {
        const { path, reads, writes } = leaf.data;
        const words = `${path}: ${STATES[stateOf(leaf.data)]}, ${count(reads, "read")}, ${count(writes, "change")}`;
        return html`<button key=${path} class="file-${stateOf(leaf.data)}" style=${box(leaf)} title=${words}
          aria-label=${words} aria-pressed=${path === chosen} tabindex=${place === current ? 0 : -1}
          onClick=${() => choose(path)}>
          ${leaf.x1 - leaf.x0 > 40 && leaf.y1 - leaf.y0 > 22 && html`<span>${baseName(path)}</span>`}
        </button>`;
      })}
    </div>
    <figcaption>
      <ul class="legend">${Object.entries(STATES).map(([state, words]) => html`<li class="file-${state}">${words}</li>`)}</ul>
      <span>Area is reads and changes.</span>
      ${
        files.length > MOST_FILES &&
        html`<button class="quiet small" onClick=${() => setAll(!hasAll)}>
        ${hasAll ? "Show fewer" : `Show ${number(files.length - MOST_FILES)} more`}
      </button>`
      }
    </figcaption>
  </figure>`;
}

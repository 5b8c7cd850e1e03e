// @ts-check
// The list of tools. A tool's panel is kept, with its input and its call, while another is shown.
import { ask, byId, element, show } from "./page.js";
import { Panel } from "./panel.js";

/**
 * @typedef {{name: string, server: string, description: string, readOnly: boolean, destructive: boolean,
 *   secrets?: string[], schema: import("./form.js").Schema}} Tool
 */

const typingTime = 200;

/** @type {Tool[]} */
let tools = [];
let chosen = "";
/** @type {Map<string, Panel>} */
const panels = new Map();
/** The calls that a panel has followed. @type {Set<string>} */
const followed = new Set();
/** What the gateway's search gave for the words in the box. @type {string[]} */
let ranked = [];
let typing = 0;

/** @type {(name: string) => Panel | undefined} */
function panelOf(name) {
  const tool = tools.find((candidate) => candidate.name === name);
  const panel = panels.get(name);
  if (tool && (!panel || (!panel.busy && JSON.stringify(panel.tool) !== JSON.stringify(tool)))) {
    const made = new Panel(tool, () => {
      followed.add(made.runID);
      showList();
    });
    panels.set(name, made);
  }
  return tool && panels.get(name);
}

/** Shows a tool's panel, with the input of an earlier call if one is given. @type {(name: string, input?: import("./panel.js").Input) => void} */
export function choose(name, input) {
  const panel = panelOf(name);
  if (!panel) return;
  if (input) panel.load(input);
  chosen = name;
  byId("panel").replaceChildren(panel.node);
  showList();
  panel.title.focus();
}

/** @type {(name: string) => boolean} */
export const isOffered = (name) => tools.some((tool) => tool.name === name);

function showList() {
  /** @type {string[]} */
  const words = byId("search").value.toLowerCase().split(/\s+/);
  // The search needs whole words, so the tools that hold what has been typed so far come after its own.
  const holding = tools.filter((tool) => words.every((word) => `${tool.name} ${tool.description}`.toLowerCase().includes(word)));
  const found = [...new Set([...ranked.flatMap((name) => tools.filter((tool) => tool.name === name)), ...holding])];
  const rows = found.map(({ name, description }) => ({ name, description, current: name === chosen, running: panels.get(name)?.busy }));
  show(byId("tool-list"), rows, ({ name, description, current, running }) =>
    element("li", {}, element("button", { type: "button", id: `tool-${name}`, ariaCurrent: String(current), onclick: () => choose(name) },
      element("code", {}, name), running && element("span", { className: "warn" }, " running"), element("small", {}, description))));
  byId("no-tools").hidden = found.length > 0;
}

/** @type {(offered: Tool[]) => void} */
export function showTools(offered) {
  tools = offered;
  showList();
}

/** Gives each call that is running its panel. @type {(runs: import("./panel.js").Run[]) => void} */
export function showRuns(runs) {
  for (const run of runs.filter(({ id }) => !followed.has(id))) {
    const panel = panelOf(run.tool);
    if (!panel || panel.busy) continue;
    followed.add(run.id);
    panel.resume(run);
    if (chosen === "") choose(run.tool);
  }
}

byId("search").oninput = () => {
  const words = byId("search").value;
  ranked = [];
  showList();
  clearTimeout(typing);
  if (words.trim() === "") return;
  typing = setTimeout(async () => {
    const names = await ask(`api/search?${new URLSearchParams({ words })}`).catch(() => []); // the page says elsewhere that the gateway is gone
    if (words !== byId("search").value) return;
    ranked = names;
    showList();
  }, typingTime);
};

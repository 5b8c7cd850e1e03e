// @ts-check
// The lists of servers, tools and calls, kept fresh, and the client entries.
import { showTool } from "./form.js";
import { address, ask, byId, duration, element } from "./page.js";

/**
 * @typedef {import("./form.js").Tool} Tool
 * @typedef {{name: string, state: string, problems: {time: string, text: string}[]}} Server
 * @typedef {{time: string, tool: string, key: string, ms: number, error?: string}} Call
 * @typedef {{key: string, servers: Server[], tools: Tool[], calls: Call[]}} State
 */

const refreshTime = 2000;

/** @type {State} */
let state = { key: "", servers: [], tools: [], calls: [] };
let chosen = "";

/** @type {(time: string) => string} */
const clock = (time) => new Date(time).toLocaleTimeString();

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(server: Server) => HTMLElement} */
function serverCard({ name, state: condition, problems }) {
  const className = { running: "good", starting: "quiet", disabled: "quiet" }[condition] ?? "bad";
  const tools = counted(state.tools.filter((tool) => tool.server === name).length, "tool");
  const card = element("li", {}, element("strong", {}, name), " ", element("span", { className }, condition), element("small", {}, ` · ${tools}`));
  if (problems.length > 0) {
    const id = `problems-${name}`;
    const lines = problems.map(({ time, text }) => element("p", {}, `${clock(time)} ${text}`)).reverse();
    card.append(element("details", { id, open: byId(id)?.open ?? className === "bad" }, element("summary", {}, counted(lines.length, "recent error")), ...lines));
  }
  return card;
}

/** @type {(tool: Tool) => HTMLElement} */
function toolButton(tool) {
  const onclick = () => {
    chosen = tool.name;
    showTools();
    showTool(tool);
  };
  const properties = { type: /** @type {const} */ ("button"), ariaCurrent: String(tool.name === chosen), onclick };
  return element("li", {}, element("button", properties, element("code", {}, tool.name), element("small", {}, tool.description)));
}

function showTools() {
  /** @type {string[]} */
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const found = state.tools.filter((tool) => words.every((word) => `${tool.name} ${tool.description}`.toLowerCase().includes(word)));
  byId("tools").replaceChildren(...(found.length > 0 ? found.map(toolButton) : [element("li", { className: "quiet" }, "No tool matches.")]));
}

/** @type {(call: Call) => HTMLElement} */
function callRow({ time, tool, key, ms, error }) {
  const cells = [clock(time), tool, key, duration(ms)].map((text) => element("td", {}, text));
  return element("tr", {}, ...cells, element("td", { className: error ? "bad" : "good" }, error ?? "ok"));
}

// Only what has changed is redrawn, so that the focus stays where it is.
async function refresh() {
  try {
    const before = state;
    state = await ask("api/state");
    /** @type {(part: keyof State) => boolean} */
    const changed = (part) => JSON.stringify(before[part]) !== JSON.stringify(state[part]);
    if (changed("servers") || changed("tools")) byId("servers").replaceChildren(...state.servers.map(serverCard));
    if (changed("tools")) showTools();
    if (changed("calls")) byId("calls").replaceChildren(...state.calls.map(callRow));
    const running = state.servers.filter((server) => server.state === "running").length;
    say(`${running} of ${counted(state.servers.length, "server")} running · ${counted(state.tools.length, "tool")}${state.key && ` · signed in as ${state.key}`}`);
  } catch {
    say("The gateway does not answer. Trying again…");
  }
  setTimeout(refresh, refreshTime);
}

/** @type {(text: string) => void} */
function say(text) {
  if (byId("summary").textContent !== text) byId("summary").textContent = text;
}

async function showEntries() {
  /** @type {Record<string, string>} */
  const entries = await ask(`api/entries?url=${encodeURIComponent(address("mcp"))}`);
  byId("client").replaceChildren(...Object.keys(entries).map((name) => element("option", {}, name)));
  byId("client").onchange = () => {
    byId("entry").textContent = entries[byId("client").value];
    byId("copied").textContent = "";
  };
  byId("client").onchange();
}

byId("copy").onclick = async () => {
  getSelection()?.selectAllChildren(byId("entry"));
  // Browsers offer the clipboard only over HTTPS and on localhost.
  const copied = await navigator.clipboard?.writeText(byId("entry").textContent).then(() => true, () => false);
  byId("copied").textContent = `${copied ? "Copied." : "Selected: copy it with the keyboard."} Put your token in place of <TOKEN>.`;
};
byId("search").oninput = showTools;
document.onkeydown = (event) => {
  if (event.key === "/" && !document.activeElement?.matches("input, textarea, select")) {
    event.preventDefault();
    byId("search").focus();
  }
};
refresh();
showEntries();

// @ts-check
// The recent calls.
import { ask, button, byId, duration, element, show, when } from "./page.js";
import { resultView, valueView } from "./result.js";
import { choose, isOffered } from "./tools.js";

/** @typedef {{id: number, time: string, tool: string, key: string, ms: number, outcome: string, error?: string}} Call */

/** @type {Call[]} */
let calls = [];

/** @type {(values: object | null | undefined) => HTMLElement} */
const argumentsView = (values) => (Object.keys(values ?? {}).length > 0 ? valueView(values) : element("p", { className: "quiet" }, "None."));

/** @type {(call: Call) => Promise<(HTMLElement | string)[]>} */
async function callDetails({ id, tool, outcome }) {
  const { arguments: values = {}, lost = [], result } = await ask(`api/calls/${id}`);
  const content = [element("h3", {}, "Arguments"), argumentsView(values), element("h3", {}, "Result"), resultView({ ...result, outcome })];
  if (!isOffered(tool)) return content;
  const again = button("Run again…", () => {
    location.hash = "tools";
    addEventListener("hashchange", () => choose(tool, { arguments: values, lost }), { once: true });
  });
  return [...content, element("p", { className: "row again" }, again, lost.length > 0 && element("small", {}, `You must type again: ${lost.join(", ")}.`))];
}

/** @type {(call: Call) => HTMLElement} */
function callRow(call) {
  const summary = element("summary", { id: `call-${call.id}` },
    element("strong", { className: call.outcome === "ok" ? "good" : "bad" }, call.outcome), " ", element("code", {}, call.tool), " ",
    element("small", {}, [when(call.time), call.key, duration(call.ms)].filter(Boolean).join(" · ")),
    call.error !== undefined && element("small", { className: "bad" }, call.error));
  const body = element("div", {}, "Loading…");
  const details = element("details", {}, summary, body);
  details.ontoggle = async () => {
    if (details.open) body.replaceChildren(...(await callDetails(call).catch((error) => [error.message])));
  };
  return element("li", {}, details);
}

/** @type {(latest: Call[]) => void} */
export function showCalls(latest) {
  // A call that a person has open stays, however many come after it.
  const isOpen = (/** @type {Call} */ call) => byId(`call-${call.id}`)?.parentElement.open;
  calls = [...latest, ...calls.filter((call) => isOpen(call) && !latest.some(({ id }) => id === call.id))];
  show(byId("call-list"), calls, callRow);
  byId("no-calls").hidden = calls.length > 0;
}

/** The gateway does the filtering, since it keeps more calls than it sends. */
export const callFilter = () => new URLSearchParams({ words: byId("call-filter").value, failed: byId("only-failed").checked });

byId("call-filter").oninput = byId("only-failed").onchange = () => {
  calls = [];
  document.dispatchEvent(new Event("changed"));
};

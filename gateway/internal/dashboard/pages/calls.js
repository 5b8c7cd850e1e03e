// @ts-check
// The recent calls, and those that wait for approval.
import { act, ask, button, byId, duration, element, show, when } from "./page.js";
import { resultView, valueView } from "./result.js";
import { choose, isOffered } from "./tools.js";

/**
 * @typedef {{id: number, time: string, tool: string, key: string, ms: number, outcome: string, error?: string}} Call
 * @typedef {{id: string, key: string, tool: string, deadline: string, shown: string, mayAllow: boolean}} Approval
 */

/** @type {Call[]} */
let calls = [];

/** @type {(values: object | null | undefined) => HTMLElement} */
const argumentsView = (values) => (Object.keys(values ?? {}).length > 0 ? valueView(values) : element("p", { className: "quiet" }, "None."));

/** @type {(call: Call) => Promise<(HTMLElement | string)[]>} */
async function callDetails({ id, tool, outcome }) {
  const { arguments: values = {}, result = "" } = await ask(`api/calls/${id}`);
  const content = [element("h3", {}, "Arguments"), argumentsView(values), element("h3", {}, "Result"), resultView({ text: result, outcome })];
  if (!isOffered(tool)) return content;
  // What was hidden or cut must not be sent in place of the real text.
  const isAltered = (/** @type {unknown} */ value) => /\[redacted secret\]|\[… \d+ characters cut …\]/.test(JSON.stringify(value));
  const kept = Object.entries(values).filter(([, value]) => !isAltered(value));
  const lost = Object.keys(values).filter((name) => isAltered(values[name]));
  const again = button("Run again…", () => {
    location.hash = "tools";
    addEventListener("hashchange", () => choose(tool, values.truncated === true ? {} : Object.fromEntries(kept)), { once: true });
  });
  const remark = values.truncated === true ? "The arguments were too long to keep." : lost.length > 0 && `Type again: ${lost.join(", ")}.`;
  return [...content, element("p", { className: "row" }, again, remark && element("small", {}, remark))];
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

function showList() {
  /** @type {string[]} */
  const words = byId("call-filter").value.toLowerCase().split(/\s+/);
  const found = calls
    .filter((call) => !byId("only-failed").checked || call.outcome !== "ok")
    .filter((call) => words.every((word) => `${call.tool} ${call.key} ${call.outcome} ${call.error ?? ""}`.toLowerCase().includes(word)));
  show(byId("call-list"), found, callRow);
  byId("no-calls").hidden = found.length > 0;
}

/** @type {(latest: Call[]) => void} */
export function showCalls(latest) {
  // A call that a person has open stays, however many come after it.
  const isOpen = (/** @type {Call} */ call) => byId(`call-${call.id}`)?.parentElement.open;
  calls = [...latest, ...calls.filter((call) => isOpen(call) && !latest.some(({ id }) => id === call.id))];
  showList();
}

/** @type {(approval: Approval) => HTMLElement} */
function approvalRow({ id, key, tool, deadline, shown, mayAllow }) {
  // The next call moves up under the pointer, so the second click of a double click must not count.
  /** @type {(text: string, allow: boolean, className: string) => HTMLElement} */
  const decision = (text, allow, className) =>
    element("button", { className, onclick: (event) => event.detail > 1 || act(`api/approvals/${id}`, { allow }) }, text);
  return element("li", { className: "stack" },
    element("p", {}, element("strong", {}, key), " wants to run ", element("code", {}, tool), " ",
      element("small", {}, `With no answer by ${when(deadline)}, it is refused.`)),
    element("pre", { className: "whole" }, shown || "No arguments."),
    element("p", { className: "row" }, mayAllow && decision("Allow", true, "primary"), decision("Refuse", false, ""),
      !mayAllow && element("small", {}, "Only an administrator with another key can allow it.")));
}

/** @type {(approvals: Approval[]) => void} */
export function showApprovals(approvals) {
  const hadFocus = byId("approvals-card").contains(document.activeElement);
  show(byId("approvals"), approvals, approvalRow);
  byId("approvals-card").hidden = approvals.length === 0;
  if (hadFocus && approvals.length === 0) /** @type {HTMLElement} */ (document.querySelector("nav [aria-current=page]")).focus();
  document.title = `${approvals.length > 0 ? `(${approvals.length}) ` : ""}mcps gateway`;
}

byId("call-filter").oninput = showList;
byId("only-failed").onchange = showList;

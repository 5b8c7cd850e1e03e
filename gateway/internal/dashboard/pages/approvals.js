// @ts-check
// The calls that wait for approval. No row ever moves up, since a tap that was meant for one call would then allow another.
import { act, button, byId, element, show, when } from "./page.js";

/** @typedef {{id: string, key: string, tool: string, deadline: string, shown: string, mayAllow: boolean, endedAt?: number}} Approval */

const lingerTime = 3000;

/** Those on the page, of which some have ended. @type {Approval[]} */
let rows = [];
/** What this person decided. @type {Map<string, string>} */
const decided = new Map();

/** @type {(id: string, allow: boolean) => Promise<void>} */
async function decide(id, allow) {
  if (await act(`api/approvals/${id}`, { allow })) decided.set(id, allow ? "You allowed it." : "You refused it.");
  draw();
}

/** @type {(approval: Approval & {ending?: string}) => HTMLElement} */
function approvalRow({ id, key, tool, deadline, shown, mayAllow, ending }) {
  /** @type {(text: string, allow: boolean, className: string) => HTMLElement} */
  const decision = (text, allow, className) => element("button", { className, onclick: (event) => event.detail > 1 || decide(id, allow) }, text);
  // The buttons of a call that has ended stay, unseen, so that its row keeps its height.
  const controls = element("p", { className: "row decision" }, mayAllow && decision("Allow", true, "primary"), decision("Refuse", false, ""),
    !mayAllow && element("small", {}, "Only an administrator with another key can allow it."),
    ending !== undefined && element("strong", { role: "status" }, ending));
  return element("li", { className: ending ? "stack ended" : "stack" },
    element("p", {}, element("strong", {}, key), " wants to run ", element("code", {}, tool), ". ",
      element("small", {}, `With no answer by ${when(deadline)}, it is refused.`)),
    element("pre", { className: "whole" }, shown || "No arguments."), controls);
}

function draw() {
  const hadFocus = byId("approvals-card").contains(document.activeElement);
  const waiting = rows.filter((row) => !row.endedAt).length;
  const withEndings = rows.map((row) => ({ ...row, ending: decided.get(row.id) ?? (row.endedAt ? "It is no longer waiting." : undefined) }));
  show(byId("approvals"), withEndings, approvalRow);
  byId("approvals-card").hidden = rows.length === 0;
  byId("approvals-end").hidden = waiting === 0 || waiting === rows.length;
  if (hadFocus && rows.length === 0) /** @type {HTMLElement} */ (document.querySelector("nav [aria-current=page]")).focus();
  document.title = `${waiting > 0 ? `(${waiting}) ` : ""}mcps gateway`;
}

/** @type {(waiting: Approval[]) => void} */
export function showApprovals(waiting) {
  const now = Date.now();
  rows = [
    ...rows.map((row) => waiting.find(({ id }) => id === row.id) ?? { endedAt: now, ...row }),
    ...waiting.filter(({ id }) => !rows.some((row) => row.id === id)),
  ];
  rows.length = 1 + rows.findLastIndex((row) => !row.endedAt || now - row.endedAt < lingerTime);
  draw();
}

byId("approvals-end").append(button("Hide those that have ended", () => {
  rows = rows.filter((row) => !row.endedAt);
  draw();
}));

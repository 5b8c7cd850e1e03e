// @ts-check
// The servers, the last reload, and the chart of the last day.
import { Refusal, act, address, ask, button, byId, counted, dialog, duration, element, pause, setText, show, when } from "./page.js";
import { textBlock } from "./result.js";

/**
 * @typedef {{time: string, text: string}} Line
 * @typedef {{name: string, state: string, problems: Line[], takesSignIn: boolean, needsSignIn: boolean, isMisconfigured: boolean}} Server
 * @typedef {{start: string, calls: number, errors: number, ms: number}} Hour
 */

/** @type {(name: string, action: string) => string} */
const path = (name, action) => `api/servers/${encodeURIComponent(name)}/${action}`;

/** @type {(name: string) => Promise<void>} */
async function showLog(name) {
  /** @type {Line[]} */
  const lines = await ask(path(name, "log")).catch((error) => [{ time: new Date().toISOString(), text: error.message }]);
  const log = textBlock(lines.map(({ time, text }) => `${when(time)}  ${text}`).join("\n") || "It has printed nothing.");
  dialog(`The log of ${name}`, [log]);
  log.scrollTop = log.scrollHeight;
}

/** @type {(name: string) => Promise<void>} */
async function restart(name) {
  if (await dialog(`Restart ${name}?`, ["Its calls and background jobs end."], "Restart it")) await act(path(name, "restart"));
}

/** @type {(name: string) => Promise<void>} */
async function signIn(name) {
  const started = await act(path(name, "login"), { base: address(".") });
  if (!started) return;
  const link = element("a", { href: started.url, target: "_blank", rel: "noreferrer" }, `Continue at ${new URL(started.url).host}`);
  const status = element("p", { role: "status" }, link);
  const account = element("p", {}, "Every key that may use this server will act as the account that you sign in with.");
  dialog(`Sign the gateway in to ${name}`, [status, account]);
  /** @type {{url: string, ended: boolean, error?: string}} */
  let login = { url: started.url, ended: false };
  while (status.isConnected && !login.ended) {
    await pause(500);
    login = await ask(path(name, "login")).catch((error) => (error instanceof Refusal ? { ...login, ended: true, error: error.message } : login));
    if (login.url !== started.url) login = { ...login, ended: true, error: "a later sign-in has been started" };
  }
  status.className = login.error ? "bad" : "good";
  status.replaceChildren(login.error ? `The gateway is not signed in: ${login.error}.` : "The gateway is signed in.");
  account.hidden = true;
  document.dispatchEvent(new Event("changed"));
}

/** @type {(server: Server & {tools: number, admin: boolean}) => HTMLElement} */
function serverCard({ name, state, problems, takesSignIn, needsSignIn, isMisconfigured, tools, admin }) {
  /** @type {Record<string, string>} */
  const colours = { "running": "good", "on demand": "good", "starting": "quiet", "disabled": "quiet", "unknown": "quiet" };
  if (isMisconfigured && colours[state] === "good") state = "needs a setting mended";
  const className = colours[state] ?? "bad";
  const problem = problems.at(-1);
  /** @type {(text: string, onclick: (name: string) => unknown, className?: string) => HTMLElement} */
  const control = (text, onclick, className = "") =>
    button(text, () => onclick(name), { id: `${text}-${name}`, ariaLabel: `${text}: ${name}`, className });
  return element("li", { className: "stack" },
    element("p", {}, element("strong", {}, name), " ", element("span", { className }, needsSignIn ? "needs a sign-in" : state),
      element("small", {}, ` · ${counted(tools, "tool")}`)),
    problem && element("small", {}, `${className === "bad" ? "" : "Last problem: "}${when(problem.time)} ${problem.text}`),
    admin && state !== "disabled" && element("p", { className: "row" }, control("Log", showLog), control("Restart", restart),
      takesSignIn && control("Sign in", signIn, needsSignIn ? "primary" : "")));
}

/** @type {(servers: Server[], tools: {server: string}[], admin: boolean) => void} */
export function showServers(servers, tools, admin) {
  const cards = servers.map((server) => ({ ...server, admin, tools: tools.filter((tool) => tool.server === server.name).length }));
  show(byId("servers"), cards, serverCard);
}

/** @type {(reload?: {time: string, error?: string}) => void} */
export function showReload(reload) {
  byId("reload").hidden = !reload;
  if (!reload) return;
  byId("reload").className = reload.error ? "bad" : "quiet";
  const time = when(reload.time);
  setText(byId("reload"), reload.error ? `The file was not reloaded at ${time}: ${reload.error}` : `The file was loaded at ${time}.`);
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, String(value)));
  made.append(...children);
  return made;
}

/** @type {(chart: {caption: string, bars: {value: number, bad: number, label: string}[]}) => HTMLElement} */
function barChart({ caption, bars }) {
  const highest = Math.max(...bars.map(({ value }) => value)) || 1;
  /** @type {(index: number, value: number, className: string, label: string) => SVGElement} */
  function bar(index, value, className, label) {
    const height = value > 0 ? Math.max(2, (100 * value) / highest) : 0;
    return shape("rect", { x: 10 * index + 1, y: 100 - height, width: 8, height, class: className }, shape("title", {}, label));
  }
  const shapes = bars.flatMap(({ value, bad, label }, i) => [bar(i, value, "", label), bar(i, bad, "bad", label)]);
  return element("figure", {}, element("figcaption", {}, caption),
    shape("svg", { "viewBox": `0 0 ${10 * bars.length} 100`, "preserveAspectRatio": "none", "role": "img", "aria-label": caption }, ...shapes),
    element("p", { className: "row" }, element("small", {}, "a day ago"), element("small", {}, "this hour")));
}

/** @type {(hours: Hour[]) => void} */
export function showChart(hours) {
  /** @type {(part: "calls" | "errors" | "ms") => number} */
  const total = (part) => hours.reduce((sum, hour) => sum + hour[part], 0);
  /** @type {(hour: Hour) => number} */
  const mean = (hour) => hour.ms / (hour.calls || 1);
  show(byId("chart"), [
    {
      caption: `${counted(total("calls"), "call")}, of which ${total("errors")} failed (red)`,
      bars: hours.map(({ start, calls, errors }) => ({ value: calls, bad: errors, label: `${when(start)}: ${calls}, ${errors} failed` })),
    },
    {
      caption: `A call took ${duration(total("ms") / (total("calls") || 1))} on average`,
      bars: hours.map((hour) => ({ value: mean(hour), bad: 0, label: `${when(hour.start)}: ${duration(mean(hour))}` })),
    },
  ], barChart);
}

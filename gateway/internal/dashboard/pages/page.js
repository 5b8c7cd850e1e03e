// @ts-check
// What the other scripts share. All text enters the page as text nodes, never as markup.
import { parse } from "./json.js";

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string | false | undefined)[]} children Those that are false or undefined are left out.
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** @type {(text: string, onclick: () => unknown, properties?: Partial<HTMLButtonElement>) => HTMLButtonElement} */
export const button = (text, onclick, properties) => element("button", { type: "button", onclick, ...properties }, text);

/** Sets a text only if it differs, since a screen reader speaks each change. @type {(node: HTMLElement, text: string) => void} */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** The page's own address may hold a password, which fetch refuses. @type {(path: string) => string} */
export const address = (path) => new URL(path, location.origin + location.pathname).href;

/** The gateway's answer when it will not do something. */
export class Refusal extends Error {
  /** @param {number} status @param {string} text */
  constructor(status, text) {
    super(text.trim().replace(/^\p{Ll}/u, (first) => first.toUpperCase()));
    this.status = status;
  }
}

/** That the gateway gave no answer at all. */
export class Silence extends Error {
  /** @param {boolean} isTimeout */
  constructor(isTimeout) {
    super(isTimeout ? "The gateway does not answer: it is paused or overloaded." : "The gateway cannot be reached: it has stopped, or the network is down.");
    this.isTimeout = isTimeout;
  }
}

/** Gets a path or, given a body, posts to it. @type {(path: string, body?: unknown, seconds?: number) => Promise<any>} */
export async function ask(path, body, seconds = 30) {
  /** @type {(error: Error) => never} */
  const silence = (error) => {
    throw new Silence(["TimeoutError", "AbortError"].includes(error.name));
  };
  const response = await fetch(address(path), {
    method: body === undefined ? "GET" : "POST",
    headers: { "Content-Type": "application/json", "X-Requested-With": "dashboard" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(seconds * 1000),
  }).catch(silence);
  const text = await response.text().catch(silence);
  // The gateway refuses in plain text, and answers in JSON.
  const type = response.headers.get("Content-Type") ?? "";
  if (response.ok && type.startsWith("application/json")) return parse(text);
  throw new Refusal(response.status, type.startsWith("text/plain") ? text : `something before the gateway answered in its place, with ${response.status}`);
}

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @type {(value: unknown) => string} */
export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Makes a list show the items. Rows whose item is unchanged are kept, and the focus goes back to the control with the same id.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 */
export function show(list, items, draw) {
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  const existing = new Map([...list.children].map((row) => [drawnFrom.get(row), row]));
  const rows = items.map((item) => {
    const source = JSON.stringify(item);
    const row = existing.get(source) ?? draw(item);
    drawnFrom.set(row, source);
    return row;
  });
  [...list.children].filter((row) => !rows.includes(row)).forEach((row) => row.remove());
  rows.forEach((row, i) => list.children[i] === row || list.insertBefore(row, list.children[i] ?? null));
  if (focused && !focused.isConnected) (byId(focused.id) ?? list.closest("section")?.querySelector("h2"))?.focus();
}

/**
 * Shows a dialog, and tells whether the person chose to go on. Without a word for that, it can only be closed.
 * @type {(title: string, content: (Node | string)[], goOn?: string) => Promise<boolean>}
 */
export function dialog(title, content, goOn) {
  const box = element("dialog", { ariaLabel: title });
  const buttons = element("p", { className: "row buttons" },
    goOn !== undefined && button(goOn, () => box.close("yes"), { className: "danger" }),
    button(goOn ? "Cancel" : "Close", () => box.close(), { autofocus: true }));
  box.append(element("div", { className: "stack" }, element("h2", {}, title), ...content, buttons));
  document.body.append(box);
  box.showModal();
  box.scrollTop = 0; // the focus is on a button at its end
  return new Promise((resolve) => {
    box.onclose = () => {
      box.remove();
      resolve(box.returnValue === "yes");
    };
  });
}

/** Does something at the gateway, says so if it fails, and has the page refreshed. @type {(path: string, body?: unknown) => Promise<any>} */
export async function act(path, body = {}) {
  try {
    return await ask(path, body);
  } catch (error) {
    await dialog("That did not work", [element("p", { className: "bad" }, /** @type {Error} */ (error).message)]);
  } finally {
    document.dispatchEvent(new Event("changed"));
  }
}

/** @type {(milliseconds: number) => string} */
export const duration = (milliseconds) =>
  milliseconds < 1000 ? `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

/** The time of day, with the date unless it is today's. @type {(time: string) => string} */
export function when(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString();
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

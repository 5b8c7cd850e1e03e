// @ts-check
// The form that is made from a tool's schema, and the result of running it.
import { ask, byId, duration, element } from "./page.js";

/**
 * @typedef {{type: string, description?: string, enum?: string[], items?: Schema, properties?: Record<string, Schema>, required?: string[]}} Schema
 * @typedef {{name: string, server: string, description: string, readOnly: boolean, schema: Schema}} Tool
 * @typedef {{text: string, isError: boolean, images: {type: string, data: string}[], other: object[]}} Result
 */

/** @type {AbortController | undefined} */
let running;

/** @type {(tool: Tool) => void} */
export function showTool(tool) {
  const { properties = {}, required = [] } = tool.schema;
  byId("tool-title").textContent = tool.name;
  byId("tool-description").textContent = `${tool.description} ${tool.readOnly ? "(Changes nothing.)" : "(Can change things.)"}`;
  const fields = Object.entries(properties).sort(([a], [b]) => Number(required.includes(b)) - Number(required.includes(a)));
  byId("fields").replaceChildren(...fields.map(([name, schema]) => field(name, schema, required.includes(name))));
  running = undefined; // a call that is under way finishes, and shows among the recent ones
  showOutcome("", "", []);
  byId("form").hidden = false;
  byId("form").onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    if (!running) run(tool);
  };
  byId("tool-title").focus();
}

/** @type {(name: string, schema: Schema, required: boolean) => HTMLElement} */
function field(name, schema, required) {
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  const placeholder = { array: "a JSON list, or one value", object: "a JSON object" }[schema.type] ?? "";
  const control = choices
    ? element("select", { name }, ...["", ...choices].map((choice) => element("option", {}, choice)))
    : schema.type === "integer" || schema.type === "number"
      ? element("input", { name, type: "number", step: "any" })
      : element("textarea", { name, placeholder, rows: 1, spellcheck: false });
  const help = element("small", {}, `${required ? "Required. " : ""}${schema.description ?? ""}`);
  return element("label", {}, element("code", {}, name), help, control);
}

/**
 * Values go as typed: the gateway converts them as it does a model's.
 * @type {(tool: Tool) => Promise<void>}
 */
async function run(tool) {
  const typed = [...new FormData(byId("form"))].filter(([name, value]) => value !== "" || tool.schema.required?.includes(name));
  const call = (running = new AbortController());
  const start = performance.now();
  showOutcome("Running…", "quiet", []);
  /** @type {Result} */
  const result = await ask("api/call", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ name: tool.name, arguments: Object.fromEntries(typed) }),
    signal: call.signal,
  }).catch((error) => ({ text: call.signal.aborted ? "Cancelled." : error.message, isError: true, images: [], other: [] }));
  if (running !== call) return;
  running = undefined;
  const texts = [readable(result.text), ...result.other.map((content) => JSON.stringify(content, null, 2))];
  showOutcome(`${result.isError ? "Failed" : "Done"} in ${duration(performance.now() - start)}`, result.isError ? "bad" : "good", [
    ...texts.filter(Boolean).map((text) => element("pre", { tabIndex: 0 }, text)),
    ...result.images.map(({ type, data }) => element("img", { src: `data:${type};base64,${data}`, alt: `A picture from ${tool.name}` })),
  ]);
}

/** @type {(text: string, className: string, content: HTMLElement[]) => void} */
function showOutcome(text, className, content) {
  Object.assign(byId("outcome"), { textContent: text, className });
  byId("cancel").hidden = !running;
  byId("result").replaceChildren(...content);
}

/**
 * Indents JSON, unless parsing would change it, as it does a long number.
 * @type {(text: string) => string}
 */
function readable(text) {
  try {
    const value = JSON.parse(text);
    return JSON.stringify(value) === text ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text;
  }
}

byId("cancel").onclick = () => running?.abort();
byId("form").onkeydown = (/** @type {KeyboardEvent} */ event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
};

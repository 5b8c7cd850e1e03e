// @ts-check
// Shows a result, or a call's arguments, to a person: the error first, texts with their lines, lists as tables.
import { inOrder, isObject, parseOrNothing } from "./json.js";
import { asText, element } from "./page.js";

/** @typedef {{text: string, outcome: string, images?: {type: string, data: string}[], other?: object[]}} Result */

// Beyond this a value is shown as JSON.
const maxDepth = 4;

/** @type {(value: unknown) => boolean} */
const isNested = (value) => Array.isArray(value) || isObject(value);

/** @type {(value: unknown) => boolean} */
const isShort = (value) => (isNested(value) ? asText(value).length === 2 : !/[\n\t]|^ | $|.{120}/.test(asText(value)));

/** @type {(text: string) => HTMLElement} */
export function textBlock(text) {
  if (!/^@@ .*@@/m.test(text)) return element("pre", { tabIndex: 0 }, text);
  /** @type {Record<string, string>} */
  const colours = { "+": "good", "-": "bad", "@": "quiet" };
  const lines = text.split(/(?<=\n)/).map((line) => element("span", { className: colours[line[0]] ?? "" }, line));
  return element("pre", { tabIndex: 0 }, ...lines);
}

/** @type {(records: Record<string, unknown>[]) => HTMLElement} */
function table(records) {
  const columns = [...new Set(records.flatMap(Object.keys))];
  /** @type {(value: unknown) => string} */
  const cell = (value) => (Array.isArray(value) ? value.map(asText).join(", ") : asText(value ?? ""));
  const head = element("tr", {}, ...columns.map((name) => element("th", { scope: "col" }, name)));
  const rows = records.map((record) => element("tr", {}, ...columns.map((name) => element("td", {}, cell(record[name])))));
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows)));
}

/** @type {(value: any, depth?: number) => HTMLElement} */
export function valueView(value, depth = 0) {
  if (!isNested(value)) return textBlock(asText(value));
  if (depth >= maxDepth) return textBlock(JSON.stringify(value, null, 2));
  if (Array.isArray(value)) {
    if (!value.some(isNested)) return textBlock(value.map(asText).join("\n"));
    const isFlat = value.every((item) => isObject(item) && !Object.values(item).some((inner) => [inner].flat().some(isNested)));
    if (isFlat) return table(value);
    return element("ul", { className: "items" }, ...value.map((item) => element("li", {}, valueView(item, depth + 1))));
  }
  const facts = Object.entries(value).filter(([, inner]) => isShort(inner));
  const blocks = Object.entries(value).filter(([, inner]) => !isShort(inner));
  return element("div", {},
    facts.length > 0 && element("dl", {}, ...facts.flatMap(([name, inner]) => [element("dt", {}, name), element("dd", {}, asText(inner))])),
    ...blocks.flatMap(([name, inner]) => [element("h3", {}, name), valueView(inner, depth + 1)]));
}

/** @type {(result: Result) => HTMLElement} */
export function resultView({ text, outcome, images = [], other = [] }) {
  const value = parseOrNothing(text);
  /** @type {(text: string) => HTMLElement} */
  const failure = (text) => element("p", { className: "failure bad" }, text);
  const view = element("div", { className: "stack" });
  if (isObject(value)) {
    const reason = outcome === "ok" ? undefined : ["error", "message"].find((name) => typeof value[name] === "string");
    if (reason) view.append(failure(value[reason]));
    view.append(valueView(inOrder(Object.entries(value).filter(([name, inner]) => name !== reason && name !== "success" && inner !== ""))));
  } else if (Array.isArray(value)) {
    view.append(valueView(value));
  } else if (text !== "") {
    view.append(outcome === "error" || outcome === "cancelled" ? failure(text) : textBlock(text));
  }
  view.append(...images.map(({ type, data }) => element("img", { src: `data:${type};base64,${data}`, alt: "A picture from the tool" })));
  view.append(...other.map((block) => valueView(block)));
  if (isNested(value)) view.append(element("details", {}, element("summary", {}, "JSON"), textBlock(JSON.stringify(value, null, 2))));
  return view;
}

// @ts-check
// Makes a form from a JSON Schema. A field that reads as undefined is not given, which is not the same as empty.
import { inOrder, isObject, parse, parseOrNothing } from "./json.js";
import { asText, button, element } from "./page.js";

/**
 * @typedef {Record<string, any>} Schema
 * @typedef {{node: HTMLElement, read: () => unknown, write: (value: any) => void}} Field
 * @typedef {{name: string, schema: Schema, required: boolean, root: Schema, depth: number}} Slot
 */

// Deeper than this, as in a type that contains itself, a value is typed as JSON.
const maxDepth = 4;

// A schema cannot say that a text has lines. Any field takes them; this only decides its height, and what Enter does.
const longNames = /(^|_)(content|text|body|script|code|patch|prompt|message|description|stdin|old|new|sql)s?(_|$)/i;

/** What is wrong with one field. */
export class Slip extends Error {
  /** @param {HTMLElement} control @param {string} name @param {string} text */
  constructor(control, name, text) {
    super(`${name}: ${text}`);
    this.control = control;
  }
}

/** Follows a reference, and looks past an alternative that is only null. @type {(schema: any, root: Schema) => Schema} */
function resolve(schema, root) {
  let resolved = isObject(schema) ? schema : {};
  for (let step = 0; step < maxDepth; step++) {
    const { $ref, anyOf, oneOf, ...own } = resolved;
    const options = [anyOf ?? oneOf ?? []].flat().filter((option) => option?.type !== "null");
    const target = typeof $ref === "string" ? $ref.split("/").slice(1).reduce((at, key) => at?.[key], root) : undefined;
    const inner = target ?? (options.length === 1 ? options[0] : undefined);
    if (!isObject(inner)) break;
    resolved = { ...inner, ...own };
  }
  const types = [resolved.type].flat().filter((type) => type !== "null");
  return { ...resolved, type: types.length === 1 ? types[0] : undefined, types };
}

/** @type {(schema: Schema) => boolean} */
const hasProperties = (schema) => schema.type === "object" && Object.keys(schema.properties ?? {}).length > 0;

/** @type {(slot: Slot) => Field} */
function field(slot) {
  const schema = resolve(slot.schema, slot.root);
  const items = resolve(schema.items, slot.root);
  const own = { ...slot, schema };
  if (Array.isArray(schema.enum) || schema.type === "boolean") return choiceField(own);
  if (schema.type === "integer" || schema.type === "number") return numberField(own);
  // This is how a portable schema marks JSON that travels as a string.
  if (schema.type === "string" && /\(JSON text, as in "\{/.test(schema.description)) return pairsField(own, true);
  if (schema.type === "string") return /\(JSON text[,)]/.test(schema.description) ? jsonField(own, true) : textField(own);
  if (schema.type === "object" && !hasProperties(schema)) return pairsField(own, false);
  if (schema.type === "array" && ["string", "integer", "number"].includes(items.type)) return listField(own, items);
  if (schema.type === "array" && hasProperties(items) && slot.depth < maxDepth) return recordsField(own, items);
  if (hasProperties(schema) && slot.depth < maxDepth) return objectField(own);
  const types = [...schema.types, ...[schema.anyOf ?? schema.oneOf ?? []].flat().flatMap((option) => resolve(option, slot.root).types)];
  return types.length === 0 || types.includes("string") ? anyField(own, types) : jsonField(own, false);
}

/** @type {(slot: Slot) => (Node | string)[]} */
const caption = ({ name, schema, required }) => [
  element("code", {}, name),
  element("small", {}, ` ${required ? "Required. " : ""}${schema.description ?? ""}`),
];

/** @type {(slot: Slot, control: HTMLElement, ...more: (HTMLElement | false)[]) => HTMLElement} */
const labelled = (slot, control, ...more) => element("div", { className: "field" }, element("label", {}, ...caption(slot), control), ...more);

/** @type {(slot: Slot) => Field} */
function choiceField(slot) {
  /** @type {unknown[]} */
  const choices = slot.schema.enum ?? [true, false];
  const options = ["(not given)", ...choices.map(asText)].map((text) => element("option", {}, text));
  const select = element("select", { name: slot.name }, ...options);
  return {
    node: labelled(slot, select),
    read: () => choices[select.selectedIndex - 1],
    write: (value) => (select.selectedIndex = choices.indexOf(value) + 1),
  };
}

/** @type {(text: string, control: HTMLElement, name: string) => unknown} */
function readNumber(text, control, name) {
  if (!/^-?\d+(\.\d+)?([eE][+-]?\d+)?$/.test(text)) throw new Slip(control, name, `${text} is not a number such as 12 or 0.5`);
  return parse(text.replace(/^(-?)0+(?=\d)/, "$1"));
}

/** @type {(slot: Slot) => Field} */
function numberField(slot) {
  const input = element("input", { name: slot.name, placeholder: "not given", autocomplete: "off" });
  return {
    node: labelled(slot, input),
    read: () => (input.value.trim() === "" ? undefined : readNumber(input.value.trim(), input, slot.name)),
    write: (value) => (input.value = value === undefined ? "" : asText(value)),
  };
}

/**
 * A text box. While it is empty, a check box says whether that is sent or counts as not given.
 * @type {(slot: Slot, long: boolean, ...more: HTMLElement[]) => {node: HTMLElement, box: HTMLTextAreaElement,
 *   isGiven: () => boolean, fill: (text: string | undefined) => void}}
 */
function textBox(slot, long, ...more) {
  const box = element("textarea", { name: slot.name, rows: 1, spellcheck: false, autocapitalize: "none", className: long ? "long" : "" });
  const sendEmpty = element("input", { type: "checkbox", checked: slot.required, ariaLabel: `Send empty: ${slot.name}` });
  const choice = element("label", { className: "inline" }, sendEmpty, "Send empty");
  function update() {
    choice.hidden = slot.required || box.value !== "";
    box.placeholder = sendEmpty.checked ? "empty" : "not given";
  }
  box.addEventListener("input", update);
  sendEmpty.onchange = update;
  box.onkeydown = (event) => {
    if (event.key === "Enter" && !long && !event.shiftKey && !event.isComposing && !box.value.includes("\n")) {
      event.preventDefault();
      box.form?.requestSubmit();
    }
  };
  update();
  /** @type {(text: string | undefined) => void} */
  function fill(text) {
    box.value = text ?? "";
    sendEmpty.checked = slot.required || text === "";
    box.dispatchEvent(new Event("input"));
  }
  return { node: labelled(slot, box, choice, ...more), box, fill, isGiven: () => box.value !== "" || sendEmpty.checked };
}

/** @type {(slot: Slot) => Field} */
function textField(slot) {
  const { node, box, fill, isGiven } = textBox(slot, longNames.test(slot.name) || slot.schema.contentMediaType !== undefined);
  return { node, read: () => (isGiven() ? box.value : undefined), write: (value) => fill(value === undefined ? value : asText(value)) };
}

/** @type {(box: HTMLTextAreaElement, name: string) => unknown} */
function readJSON(box, name) {
  try {
    return parse(box.value);
  } catch (error) {
    throw new Slip(box, name, /** @type {Error} */ (error).message);
  }
}

/** @type {(slot: Slot, asString: boolean) => Field} */
export function jsonField(slot, asString) {
  const placeholder = "JSON; not given";
  const box = element("textarea", { name: slot.name, placeholder, spellcheck: false, autocapitalize: "none", className: "long" });
  return {
    node: labelled(slot, box),
    read() {
      if (box.value.trim() === "") return undefined;
      const value = readJSON(box, slot.name);
      return asString ? box.value : value;
    },
    write: (value) => (box.value = asString && typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "")),
  };
}

/**
 * A text box that stands for another kind of value, and shows what will be sent.
 * @type {(slot: Slot, hint: string, read: (box: HTMLTextAreaElement) => unknown, toText: (value: unknown) => string) => Field}
 */
function previewedField(slot, hint, read, toText) {
  const preview = element("small", {});
  const { node, box, fill, isGiven } = textBox(slot, false, element("p", { className: "preview" }, preview));
  function update() {
    try {
      preview.textContent = box.value === "" ? hint : `Sent as ${JSON.stringify(read(box))}`;
    } catch (error) {
      preview.textContent = /** @type {Error} */ (error).message;
    }
  }
  box.addEventListener("input", update);
  update();
  return { node, read: () => (isGiven() ? read(box) : undefined), write: (value) => fill(value === undefined ? value : toText(value)) };
}

/** A list of simple values: on one line with commas, one to a line, or as JSON. @type {(slot: Slot, items: Schema) => Field} */
function listField(slot, items) {
  /** @type {(box: HTMLTextAreaElement) => unknown} */
  function read(box) {
    if (box.value.trim().startsWith("[")) return readJSON(box, slot.name);
    const texts = box.value.split(box.value.includes("\n") ? "\n" : ",").map((text) => text.trim()).filter(Boolean);
    return items.type === "string" ? texts : texts.map((text) => readNumber(text, box, slot.name));
  }
  return previewedField(slot, "Separate items by commas, or by lines (Shift+Enter).", read, JSON.stringify);
}

/** An object with any keys: a NAME=value on each line, or JSON. @type {(slot: Slot, asString: boolean) => Field} */
function pairsField(slot, asString) {
  /** @type {(box: HTMLTextAreaElement) => unknown} */
  function read(box) {
    if (box.value.trim().startsWith("{")) {
      const value = readJSON(box, slot.name);
      return asString ? box.value : value;
    }
    const pairs = inOrder(box.value.split("\n").filter((line) => line.trim() !== "").map((line) => {
      const [, name, value] = /^([^=]+)=(.*)$/.exec(line) ?? [];
      if (!name) throw new Slip(box, slot.name, `${line} is not NAME=value`);
      return [name.trim(), value];
    }));
    return asString ? JSON.stringify(pairs) : pairs;
  }
  return previewedField(slot, "NAME=value, one to a line (Shift+Enter), or JSON.", read, asText);
}

/** A value that may be a text. It is one, unless it is JSON of another of the types, or in quotes. @type {(slot: Slot, types: string[]) => Field} */
function anyField(slot, types) {
  /** @type {(text: string) => unknown} */
  function fromText(text) {
    const value = parseOrNothing(text);
    /** @type {Record<string, RegExp>} */
    const starts = { "string": /^"/, "integer": /^-?\d+$/, "number": /^[-\d]/, "boolean": /^[tf]/, "null": /^n/, "array": /^\[/, "object": /^\{/ };
    const fits = types.length === 0 || types.some((type) => starts[type]?.test(text));
    return value !== undefined && fits ? value : text;
  }
  /** @type {(value: unknown) => string} */
  const toText = (value) => (typeof value === "string" && fromText(value) === value ? value : JSON.stringify(value));
  return previewedField(slot, "Text, or another value as JSON.", (box) => fromText(box.value), toText);
}

/** The members of an object, in the schema's order. @type {(schema: Schema, root: Schema, depth: number) => Field} */
export function members(schema, root, depth) {
  const required = [schema.required ?? []].flat();
  const fields = Object.entries(schema.properties ?? {}).map(([name, inner]) =>
    /** @type {const} */ ([name, field({ name, schema: inner, required: required.includes(name), root, depth: depth + 1 })]));
  return {
    node: element("div", {}, ...fields.map(([, inner]) => inner.node)),
    read: () => Object.fromEntries(fields.map(([name, inner]) => [name, inner.read()]).filter(([, value]) => value !== undefined)),
    write: (value) => fields.forEach(([name, inner]) => inner.write(value?.[name])),
  };
}

/** @type {(slot: Slot, ...content: (Node | false)[]) => HTMLElement} */
const group = (slot, ...content) => element("fieldset", { className: "field" }, element("legend", {}, ...caption(slot)), ...content);

/** @type {(slot: Slot) => Field} */
function objectField(slot) {
  const inner = members(slot.schema, slot.root, slot.depth);
  const given = element("input", { type: "checkbox", checked: slot.required, ariaLabel: `Give this: ${slot.name}` });
  const update = () => (inner.node.hidden = !given.checked);
  given.onchange = update;
  update();
  return {
    node: group(slot, !slot.required && element("label", { className: "inline" }, given, "Give this"), inner.node),
    read: () => (given.checked ? inner.read() : undefined),
    write(value) {
      given.checked = slot.required || value !== undefined;
      inner.write(value);
      update();
    },
  };
}

/** A list of objects, each with a form of its own. @type {(slot: Slot, items: Schema) => Field} */
function recordsField(slot, items) {
  /** @type {Set<Field>} */
  const records = new Set();
  const list = element("div", {});
  /** @type {(value: unknown) => HTMLElement} */
  function add(value) {
    const record = members(items, slot.root, slot.depth);
    const remove = button("Remove", () => {
      records.delete(record);
      row.remove();
      more.focus();
    });
    const row = element("fieldset", { className: "field", ariaLabel: `An item of ${slot.name}` }, record.node, remove);
    record.write(value);
    records.add(record);
    list.append(row);
    return row;
  }
  const more = button(`Add to ${slot.name}`, () => /** @type {HTMLElement} */ (add({}).querySelector("textarea, input, select"))?.focus());
  return {
    node: group(slot, list, more),
    read: () => (records.size > 0 || slot.required ? [...records].map((record) => record.read()) : undefined),
    write(value) {
      records.clear();
      list.replaceChildren();
      if (Array.isArray(value)) value.forEach(add);
    },
  };
}

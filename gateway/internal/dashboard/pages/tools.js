// @ts-check
// The list of tools, and a panel for each. A panel is kept, with its input and its call, while another is shown.
import { Slip, jsonField, members } from "./form.js";
import { Refusal, ask, button, byId, dialog, duration, element, isObject, setText, show } from "./page.js";
import { resultView, valueView } from "./result.js";

/**
 * @typedef {{name: string, server: string, description: string, readOnly: boolean, destructive: boolean,
 *   secrets?: string[], schema: import("./form.js").Schema}} Tool
 */

const pollTime = 300;

/** @type {Tool[]} */
let tools = [];
let chosen = "";
/** @type {Map<string, Panel>} */
const panels = new Map();

class Panel {
  /** @param {Tool} tool */
  constructor(tool) {
    this.tool = tool;
    this.busy = false;
    this.runID = "";
    this.fields = members(tool.schema, tool.schema, 0);
    this.raw = jsonField({ name: "arguments", schema: { description: "One JSON object" }, required: false, root: {}, depth: 0 }, false);
    this.raw.node.hidden = true;
    this.asJSON = element("input", { type: "checkbox", onchange: () => this.switchInput() });
    this.title = element("h2", { tabIndex: -1 }, tool.name);
    this.run = element("button", { className: "primary" }, "Run");
    this.cancel = button("Cancel", () => ask(`api/runs/${this.runID}/cancel`, {}).catch(() => {}), { hidden: true });
    this.outcome = element("span", { role: "status", className: "outcome" });
    this.progress = element("progress", { hidden: true, ariaLabel: "Progress" });
    this.result = element("div", { className: "result" });
    this.controls = element("p", { className: "row" }, this.run, this.cancel, this.progress, this.outcome);
    const effect = tool.readOnly ? "Changes nothing." : tool.destructive ? "May overwrite or delete." : "Adds, but destroys nothing.";
    this.node = element("form", { className: "stack" }, this.title,
      element("p", { className: "quiet description", tabIndex: tool.description.length > 400 ? 0 : -1 }, `${tool.description} (${effect})`),
      this.fields.node, this.raw.node, element("label", { className: "inline" }, this.asJSON, "Edit as JSON"), this.controls, this.result);
    this.node.onsubmit = (event) => {
      event.preventDefault();
      this.submit();
    };
    this.node.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.node.requestSubmit();
    };
    // The second click of a double click is no second wish, even if the first call has ended by then.
    this.run.onclick = (event) => {
      if (event.detail > 1) event.preventDefault();
    };
  }

  /** Puts arguments into the fields, or into the JSON box if the fields would not hold them all. @param {unknown} values */
  fill(values) {
    this.raw.write(values);
    this.fields.write(values);
    this.showInput(!this.fieldsHold(values));
  }

  /** @param {unknown} values */
  fieldsHold(values) {
    /** @type {(value: unknown) => string} */
    const canonical = (value) => JSON.stringify(value, (_, inner) => (isObject(inner) ? Object.fromEntries(Object.entries(inner).sort()) : inner));
    try {
      return canonical(this.fields.read()) === canonical(values);
    } catch {
      return false;
    }
  }

  /** @param {boolean} asJSON */
  showInput(asJSON) {
    this.asJSON.checked = this.fields.node.hidden = asJSON;
    this.raw.node.hidden = !asJSON;
  }

  switchInput() {
    const toJSON = this.asJSON.checked;
    const values = this.read(toJSON ? this.fields : this.raw);
    if (values === undefined) {
      this.showInput(!toJSON);
    } else if (toJSON) {
      this.raw.write(values);
      this.showInput(true);
    } else {
      this.fill(values);
      this.say(this.asJSON.checked ? "The fields cannot show these arguments as they are, so they stay as JSON." : "", "quiet");
    }
  }

  /** Returns the arguments, or says what is wrong with them. @param {import("./form.js").Field} input @returns {any} */
  read(input) {
    try {
      return input.read() ?? {};
    } catch (error) {
      this.say(/** @type {Error} */ (error).message, "bad");
      if (error instanceof Slip) error.control.focus();
    }
  }

  /** @param {string} text @param {string} className */
  say(text, className) {
    setText(this.outcome, text);
    this.outcome.className = `outcome ${className}`;
  }

  async submit() {
    const values = this.busy ? undefined : this.read(this.asJSON.checked ? this.raw : this.fields);
    if (values === undefined) return;
    this.busy = true;
    try {
      if (await this.agreed(values)) await this.call(values);
    } catch (error) {
      this.say(`Failed: ${/** @type {Error} */ (error).message}`, "bad");
    } finally {
      this.busy = false;
      this.showRunning(false);
    }
  }

  /** Asks first if the call may destroy something, or changes something with a required field empty. @param {Record<string, unknown>} values */
  async agreed(values) {
    const empty = [this.tool.schema.required ?? []].flat().filter((name) => values[name] === "");
    if (!this.tool.destructive && (this.tool.readOnly || empty.length === 0)) return true;
    const shown = Object.entries(values).map(([name, value]) => [name, this.tool.secrets?.includes(name) ? "(secret)" : value]);
    const warnings = empty.map((name) => element("p", { className: "bad" }, `${name} is empty, and will be sent empty.`));
    if (this.tool.destructive) warnings.push(element("p", {}, "This tool may overwrite or delete."));
    return dialog(`Run ${this.tool.name}?`, [...warnings, valueView(Object.fromEntries(shown))], "Run it");
  }

  /** @param {boolean} running */
  showRunning(running) {
    if (document.activeElement === this.cancel) this.run.focus();
    this.run.ariaDisabled = String(running); // which, unlike disabled, keeps the focus
    this.cancel.hidden = this.progress.hidden = !running;
    showList();
  }

  /** @param {unknown} values */
  async call(values) {
    this.result.replaceChildren();
    this.say("Running…", "quiet");
    let run = await ask("api/runs", { name: this.tool.name, arguments: values });
    this.runID = run.id;
    this.showRunning(true);
    for (let pause = 30; !run.result; pause = Math.min(2 * pause, pollTime)) {
      const { done, total, message } = run.progress;
      if (total > 0) this.progress.value = done / total;
      else this.progress.removeAttribute("value");
      this.say(message || "Running…", "quiet");
      await new Promise((resolve) => setTimeout(resolve, pause));
      // A gateway that does not answer may still be working on it.
      run = await ask(`api/runs/${run.id}`).catch((error) => (error instanceof Refusal && error.status < 500 ? Promise.reject(error) : run));
    }
    const { outcome, ms } = run.result;
    const word = outcome === "ok" ? "Done in" : outcome === "cancelled" ? "Cancelled after" : "Failed after";
    this.say(`${word} ${duration(ms)}`, outcome === "ok" ? "good" : "bad");
    this.result.replaceChildren(resultView(run.result));
    if (this.result.getBoundingClientRect().bottom > innerHeight) this.controls.scrollIntoView({ block: "start" });
  }
}

/** Shows a tool's panel, with the given arguments in it if there are any. @type {(name: string, values?: unknown) => void} */
export function choose(name, values) {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) return;
  let panel = panels.get(name);
  if (!panel || (!panel.busy && JSON.stringify(panel.tool) !== JSON.stringify(tool))) {
    panel = new Panel(tool);
    panels.set(name, panel);
  }
  if (values !== undefined) panel.fill(values);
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
  const found = tools.filter((tool) => words.every((word) => `${tool.name} ${tool.description}`.toLowerCase().includes(word)));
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

byId("search").oninput = showList;

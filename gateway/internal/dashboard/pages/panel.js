// @ts-check
// The form of one tool, with its call and its result.
import { Slip, jsonField, members } from "./form.js";
import { inOrder, isObject } from "./json.js";
import { Refusal, act, ask, button, dialog, duration, element, pause, setText } from "./page.js";
import { resultView, valueView } from "./result.js";

/**
 * @typedef {import("./tools.js").Tool} Tool
 * @typedef {{arguments?: Record<string, unknown>, lost?: string[]}} Input
 * @typedef {{id: string, tool: string, progress: {done: number, total: number, message: string},
 *   result?: import("./result.js").Result & {ms: number}}} Run
 */

const pollTime = 300;

export class Panel {
  /** @param {Tool} tool @param {() => void} changed is told when a call begins or ends. */
  constructor(tool, changed) {
    this.changed = changed;
    /** The arguments of an earlier call that were not kept, and must be typed again. @type {string[]} */
    this.lost = [];
    this.tool = tool;
    this.busy = false;
    this.runID = "";
    this.fields = members(tool.schema, tool.schema, 0);
    this.raw = jsonField({ name: "arguments", schema: { description: "One JSON object" }, required: false, root: {}, depth: 0 }, false);
    this.raw.node.hidden = true;
    this.asJSON = element("input", { type: "checkbox", onchange: () => this.switchInput() });
    this.title = element("h2", { tabIndex: -1 }, tool.name);
    this.run = element("button", { className: "primary" }, "Run");
    this.cancel = button("Cancel", () => act(`api/runs/${this.runID}/cancel`), { hidden: true });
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
    this.node.oninput = (event) => event.target === this.asJSON || this.putResultAside();
    this.node.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.node.requestSubmit();
    };
    // The second click of a double click is no second wish, even if the first call has ended by then.
    this.run.onclick = (event) => {
      if (event.detail > 1) event.preventDefault();
    };
  }

  /** Takes the arguments of an earlier call. @param {Input} input */
  load({ arguments: values = {}, lost = [] }) {
    this.lost = lost;
    this.fill(inOrder(Object.entries(values).filter(([name]) => !lost.includes(name))));
    this.result.replaceChildren();
    this.say(lost.length > 0 ? `Type again: ${lost.join(", ")}.` : "", "warn");
  }

  /** A result must not seem to belong to input that has been changed since. */
  putResultAside() {
    const shown = this.result.firstElementChild;
    if (this.busy || !shown || shown.tagName === "DETAILS") return;
    this.result.replaceChildren(element("details", {}, element("summary", {}, "The result of the earlier input"), shown));
    this.say("", "quiet");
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
    const canonical = (value) => JSON.stringify(value, (_, inner) => (inner === value && isObject(inner) ? Object.fromEntries(Object.entries(inner).sort()) : inner));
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
    const missing = this.lost.filter((name) => values[name] === undefined || values[name] === "");
    if (missing.length > 0) return this.say(`This cannot run without ${missing.join(", ")}, which was not kept. Type it again.`, "bad");
    await this.whileBusy(async () => {
      if (!(await this.agreed(values))) return;
      this.lost = [];
      this.result.replaceChildren();
      this.say("Running…", "quiet");
      await this.follow(await ask("api/runs", { name: this.tool.name, arguments: values }));
    });
  }

  /** Takes up a call that was started before this page was loaded, or on another. @param {Run} run */
  resume(run) {
    return this.whileBusy(async () => {
      this.load(await ask(`api/runs/${run.id}/input`));
      await this.follow(run);
    });
  }

  /** @param {() => Promise<void>} work */
  async whileBusy(work) {
    this.busy = true;
    try {
      await work();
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
    this.changed();
  }

  /** @param {Run} run */
  async follow(run) {
    this.runID = run.id;
    this.showRunning(true);
    for (let gap = 30; !run.result; gap = Math.min(2 * gap, pollTime)) {
      const { done, total, message } = run.progress;
      if (total > 0) this.progress.value = done / total;
      else this.progress.removeAttribute("value");
      this.say(message || "Running…", "quiet");
      await pause(gap);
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

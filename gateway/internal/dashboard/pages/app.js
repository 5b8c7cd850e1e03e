// @ts-check
// Signing in and out, the sections, and keeping the page fresh.
import { showAccess } from "./access.js";
import { showApprovals } from "./approvals.js";
import { callFilter, showCalls } from "./calls.js";
import { offerToken, showEntries } from "./connect.js";
import { showChart, showReload, showServers } from "./overview.js";
import { Refusal, Silence, act, address, ask, byId, counted, setText } from "./page.js";
import { showRuns, showTools } from "./tools.js";

/**
 * @typedef {{key: string, admin: boolean, servers: import("./overview.js").Server[], tools: import("./tools.js").Tool[],
 *   calls: import("./calls.js").Call[], approvals: import("./approvals.js").Approval[], runs: import("./panel.js").Run[],
 *   hours: import("./overview.js").Hour[],
 *   reload?: {time: string, error?: string}, warning?: string}} State
 */

const refreshTime = 2000;
const patienceSeconds = 5;
const sections = ["overview", "tools", "calls", "access", "connect"];

/** The last that the gateway said. @type {State | undefined} */
let state;
let timer = 0;
let round = 0;

const section = () => sections.find((name) => location.hash === `#${name}`) ?? sections[0];

function showSection() {
  for (const name of sections) {
    byId(`${name}-view`).hidden = name !== section();
    /** @type {HTMLElement} */ (document.querySelector(`nav a[href="#${name}"]`)).ariaCurrent = name === section() ? "page" : null;
  }
}

/** @type {(text?: string) => void} */
function warn(text = "") {
  setText(byId("alert"), text);
  byId("alert").hidden = text === "";
}

/** @type {(latest: State) => void} */
function showState(latest) {
  // What one key typed and saw is not for the next.
  if (state && state.key !== latest.key) return location.reload();
  state = latest;
  byId("sign-in").hidden = true;
  byId("inside").hidden = false;
  byId("sign-out").hidden = state.key === "";
  showApprovals(state.approvals);
  showServers(state.servers, state.tools, state.admin);
  showReload(state.reload);
  showChart(state.hours);
  showTools(state.tools);
  showRuns(state.runs);
  showCalls(state.calls);
  warn(state.warning);
  const running = state.servers.filter((server) => ["running", "on demand"].includes(server.state) && !server.isMisconfigured).length;
  const parts = [`${running} of ${counted(state.servers.length, "server")} running`, counted(state.tools.length, "tool")];
  setText(byId("summary"), [...parts, ...(state.key ? [`signed in as ${state.key}`] : [])].join(" · "));
}

/** @type {(problem: string) => void} */
function showSignIn(problem) {
  const wasHidden = byId("sign-in").hidden;
  byId("sign-in").hidden = false;
  byId("inside").hidden = byId("sign-out").hidden = true;
  setText(byId("summary"), "Not signed in");
  warn();
  if (!wasHidden) return;
  setText(byId("sign-in-problem"), problem);
  byId("token").focus();
}

/** @type {(error: any) => void} */
function showTrouble(error) {
  if (error instanceof Refusal && error.status === 401) {
    const wasSignedIn = state !== undefined || error.message.includes("has ended");
    return showSignIn(wasSignedIn ? "The gateway is running, but no longer takes your token. Sign in again." : "");
  }
  if (state) showServers(state.servers.map((server) => ({ ...server, state: "unknown", problems: [] })), state.tools, false);
  setText(byId("summary"), "Not connected");
  warn(`${error.message.slice(0, 200).replace(/\.$/, "")}. Trying again…`);
}

/**
 * A timeout that comes late shows that the page itself was frozen, as in a sleeping laptop, so the gateway is asked again.
 * @type {() => Promise<State>}
 */
async function askForState() {
  const once = () => ask(`api/state?${callFilter()}`, undefined, patienceSeconds);
  const late = Date.now() + (patienceSeconds + 1) * 1000;
  return once().catch((error) => (error instanceof Silence && error.isTimeout && Date.now() > late ? once() : Promise.reject(error)));
}

async function refresh() {
  clearTimeout(timer);
  const own = ++round;
  try {
    const latest = await askForState();
    if (own === round) showState(latest);
    if (section() === "access") await showAccess(latest.admin);
    if (section() === "connect") showEntries();
  } catch (error) {
    if (own === round) showTrouble(error);
  }
  // While the form shows, asking again would only count as guessing.
  if (own === round && byId("sign-in").hidden) timer = setTimeout(refresh, refreshTime);
}

/** @type {(user: string, token: string) => Promise<void>} */
async function signIn(user, token) {
  try {
    await ask("api/session", { user, token });
    byId("token").value = "";
    offerToken(user === "" ? token : "");
    await refresh();
    /** @type {HTMLElement} */ (document.querySelector("nav [aria-current=page]")).focus();
  } catch (error) {
    showSignIn("");
    setText(byId("sign-in-problem"), `Not signed in. ${/** @type {Error} */ (error).message}`);
  }
}

byId("sign-in").onsubmit = (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  signIn(byId("user").value, byId("token").value);
};
byId("sign-out").onclick = async () => (await act("api/session/end")) && location.replace(address("."));
document.addEventListener("changed", refresh);
addEventListener("hashchange", () => {
  showSection();
  refresh();
});
document.onkeydown = (event) => {
  if (event.key === "/" && state && !document.activeElement?.matches("input, textarea, select, dialog *")) {
    event.preventDefault();
    location.hash = "tools";
    showSection();
    byId("search").focus();
  }
};

showSection();
// An address such as http://name:token@host/ signs in too.
const { username, password } = new URL(document.URL);
if (password) signIn(decodeURIComponent(username), decodeURIComponent(password));
else refresh();

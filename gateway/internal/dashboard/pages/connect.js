// @ts-check
// The entry for connecting a client, with its token in it.
import { address, ask, byId, element, setText } from "./page.js";

/** @typedef {{client: string, place: string, text: string, masked: string, ready: boolean}} Entry */

/** @type {Entry[]} */
let entries = [];
/** @type {Promise<void> | undefined} */
let loading;

/** @type {() => Entry} */
const chosen = () => entries[byId("client").selectedIndex];

function draw() {
  setText(byId("entry"), chosen().masked);
  setText(byId("entry-place"), chosen().place);
  setText(byId("copied"), "");
}

/** @type {(token: string) => Promise<void>} */
async function load(token) {
  entries = await ask("api/entries", { url: address("mcp"), token });
  if (byId("client").options.length === 0) byId("client").append(...entries.map(({ client }) => element("option", {}, client)));
  draw();
}

function reload() {
  loading = load(byId("client-token").value).catch(async (error) => {
    await load("").catch(() => (loading = undefined));
    setText(byId("copied"), error.message);
  });
}

/** Offers the token that a person has just signed in with. Only this page keeps it, until it is closed. @type {(token: string) => void} */
export function offerToken(token) {
  byId("client-token").value = token;
  loading = undefined;
}

export function showEntries() {
  if (!loading) reload();
}

byId("client").onchange = draw;
byId("client-token").onchange = reload;
byId("copy").onclick = async () => {
  await loading;
  if (!chosen()?.ready) {
    if (byId("client-token").value === "") setText(byId("copied"), "Nothing was copied. Enter the token that the client will use.");
    return byId("client-token").focus();
  }
  // Browsers offer the clipboard only over HTTPS and on localhost.
  if (await navigator.clipboard?.writeText(chosen().text).then(() => true, () => false)) return setText(byId("copied"), "Copied, with the token.");
  setText(byId("entry"), chosen().text);
  getSelection()?.selectAllChildren(byId("entry"));
  setText(byId("copied"), "Selected: copy it with the keyboard.");
};

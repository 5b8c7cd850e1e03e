// @ts-check
// The keys, the clients that are signed in, and the entry for connecting another.
import { act, address, ask, button, byId, dialog, element, setText, show, when } from "./page.js";

/**
 * @typedef {{name: string, rights: string, state: string, expires?: string, lastUse?: string}} Key
 * @typedef {{id: string, name: string, key: string, since: string, lastUse?: string}} Client
 */

/** @type {(time?: string) => string} */
const lastUsed = (time) => (time ? `last used ${when(time)}` : "not used yet");

/** @type {(name: string, consequence: string, path: string) => HTMLElement} */
const revokeButton = (name, consequence, path) =>
  button("Revoke", async () => (await dialog(`Revoke ${name}?`, [consequence], "Revoke it")) && act(path), { id: path, ariaLabel: `Revoke ${name}` });

/** @type {(key: Key & {admin: boolean}) => HTMLElement} */
function keyRow({ name, rights, state, expires, lastUse, admin }) {
  const consequence = "Its token and its clients stop working at once. To use the key again, give it a new token in the file.";
  return element("li", { className: "row" },
    element("div", {},
      element("p", {}, element("strong", {}, name), " ", element("span", { className: state === "active" ? "good" : "bad" }, state)),
      element("small", {}, [rights, lastUsed(lastUse), expires && `until ${when(expires)}`].filter(Boolean).join(" · "))),
    admin && state === "active" && revokeButton(name, consequence, `api/keys/${encodeURIComponent(name)}/revoke`));
}

/** @type {(client: Client) => HTMLElement} */
const clientRow = ({ id, name, key, since, lastUse }) =>
  element("li", { className: "row" },
    element("div", {}, element("p", {}, element("strong", {}, name)), element("small", {}, `as ${key} · since ${when(since)} · ${lastUsed(lastUse)}`)),
    revokeButton(name, "It stops working at once, until somebody signs it in again.", `api/clients/${id}/revoke`));

/** @type {(admin: boolean) => Promise<void>} */
export async function showAccess(admin) {
  /** @type {{keys: Key[], clients: Client[], oauth: boolean}} */
  const { keys, clients, oauth } = await ask("api/access");
  show(byId("keys"), keys.map((key) => ({ ...key, admin })), keyRow);
  show(byId("clients"), clients, clientRow);
  byId("no-keys").hidden = keys.length > 0;
  byId("no-clients").hidden = clients.length > 0;
  setText(byId("no-clients"), oauth ? "None." : "The gateway signs clients in itself when GATEWAY_PUBLIC_URL is set and the file has no oidc.");
}

export async function showEntries() {
  if (byId("client").options.length > 0) return;
  /** @type {Record<string, string>} */
  const entries = await ask(`api/entries?url=${encodeURIComponent(address("mcp"))}`);
  byId("client").replaceChildren(...Object.keys(entries).map((name) => element("option", {}, name)));
  byId("client").onchange = () => {
    byId("entry").textContent = entries[byId("client").value];
    byId("copied").textContent = "";
  };
  byId("client").onchange();
}

byId("copy").onclick = async () => {
  getSelection()?.selectAllChildren(byId("entry"));
  // Browsers offer the clipboard only over HTTPS and on localhost.
  const copied = await navigator.clipboard?.writeText(byId("entry").textContent).then(() => true, () => false);
  byId("copied").textContent = `${copied ? "Copied." : "Selected: copy it with the keyboard."} Put your token in place of <TOKEN>.`;
};

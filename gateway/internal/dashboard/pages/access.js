// @ts-check
// The keys, and the clients that are signed in.
import { act, ask, button, byId, dialog, element, setText, show, when } from "./page.js";

/**
 * @typedef {{name: string, rights: string, state: string, expires?: string, lastUse?: string, isLastAdmin: boolean}} Key
 * @typedef {{id: string, name: string, key: string, since: string, lastUse?: string}} Client
 */

/** @type {(time?: string) => string} */
const lastUsed = (time) => (time ? `last used ${when(time)}` : "not used yet");

/** @type {(name: string, consequences: (string | Node)[], path: string) => HTMLElement} */
const revokeButton = (name, consequences, path) =>
  button("Revoke", async () => (await dialog(`Revoke ${name}?`, consequences, "Revoke it")) && act(path), { id: path, ariaLabel: `Revoke ${name}` });

/** @type {(key: Key & {admin: boolean}) => HTMLElement} */
function keyRow({ name, rights, state, expires, lastUse, isLastAdmin, admin }) {
  const consequence = "Its token and its clients stop working at once. To use the key again, give it a new token in the file.";
  const lockOut = element("p", { className: "bad" }, "This is the last administrator's key. Without it you may be locked out of this page, " +
    "until somebody edits the file on the gateway's machine.");
  return element("li", { className: "row" },
    element("div", {},
      element("p", {}, element("strong", {}, name), " ", element("span", { className: state === "active" ? "good" : "bad" }, state)),
      element("small", {}, [rights, lastUsed(lastUse), expires && `until ${when(expires)}`].filter(Boolean).join(" · "))),
    admin && state === "active" && revokeButton(name, isLastAdmin ? [lockOut, consequence] : [consequence], `api/keys/${encodeURIComponent(name)}/revoke`));
}

/** @type {(client: Client) => HTMLElement} */
const clientRow = ({ id, name, key, since, lastUse }) =>
  element("li", { className: "row" },
    element("div", {}, element("p", {}, element("strong", {}, name)), element("small", {}, `as ${key} · since ${when(since)} · ${lastUsed(lastUse)}`)),
    revokeButton(name, ["It stops working at once, until somebody signs it in again."], `api/clients/${id}/revoke`));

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

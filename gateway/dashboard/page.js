// @ts-check
// What the other scripts share. All text enters the page as text nodes, never as markup.

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * The page's own address may hold a password, which fetch refuses.
 * @type {(path: string) => string}
 */
export const address = (path) => new URL(path, location.origin + location.pathname).href;

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
export async function ask(path, options) {
  const response = await fetch(address(path), options);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @type {(milliseconds: number) => string} */
export const duration = (milliseconds) =>
  milliseconds < 1000 ? `${milliseconds.toFixed(1)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

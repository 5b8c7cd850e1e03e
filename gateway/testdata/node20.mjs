// Lets the conformance suite load on Node.js 20. It imports fs.globSync, of Node.js 22, for a command that is not run here.
import { register } from "node:module";

const source = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
const fs = source(`export * from "node:fs"; export const globSync = undefined;`);
register(source(`export const resolve = (name, context, next) =>
  next(name === "fs" && context.parentURL.includes("/conformance/dist/") ? ${JSON.stringify(fs)} : name, context);`));

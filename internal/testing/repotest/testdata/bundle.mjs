// Prints how a client would start an unpacked bundle, by the library that Claude Desktop uses.
import { readFileSync } from "node:fs";

const [library, extensionPath, userConfig] = process.argv.slice(2);
const { getMcpConfigForManifest } = await import(library);
const manifest = JSON.parse(readFileSync(`${extensionPath}/manifest.json`, "utf8"));
const options = { manifest, extensionPath, systemDirs: {}, userConfig: JSON.parse(userConfig), pathSeparator: "/" };
console.log(JSON.stringify(await getMcpConfigForManifest(options)));

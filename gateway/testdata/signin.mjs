// Signs in with the TypeScript SDK, whose dist/esm is the first argument. It prints a link, and reads where that led.
import { createInterface } from "node:readline/promises";

const [sdk, url] = process.argv.slice(2);
const { Client } = await import(`${sdk}/client/index.js`);
const { StreamableHTTPClientTransport } = await import(`${sdk}/client/streamableHttp.js`);
const { SSEClientTransport } = await import(`${sdk}/client/sse.js`);

const redirectUrl = "http://127.0.0.1:1/back";
const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript", redirect_uris: [redirectUrl] },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => (saved.verifier = verifier),
  redirectToAuthorization: (link) => console.log(link.href),
};
const Transport = url.endsWith("/sse") ? SSEClientTransport : StreamableHTTPClientTransport;
const transport = () => new Transport(new URL(url), { authProvider });

const refused = transport();
await new Client({ name: "t", version: "1" }).connect(refused).catch(() => {});
const back = await createInterface({ input: process.stdin }).question("");
await refused.finishAuth(new URL(back).searchParams.get("code"));

saved.tokens.access_token = "mcps_oauth_STALE.TOKEN"; // so that it must refresh
const client = new Client({ name: "t", version: "1" });
await client.connect(transport());
const call = () => client.callTool({ name: "open_repeat", arguments: { text: "in", times: 2 } });
// Calls that meet an expired token together each refresh it.
for (let round = 0; round < 5; round++) {
  saved.tokens.access_token = "mcps_oauth_STALE.TOKEN";
  await Promise.all([call(), call(), call(), call()]);
}
console.log((await call()).content[0].text);
process.exit(0);

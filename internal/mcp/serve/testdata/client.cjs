// Prints, for each HTTP transport of the official TypeScript SDK, an echoed path and the number of tools.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { SSEClientTransport } = require("@modelcontextprotocol/sdk/client/sse.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

async function main(base, authorization) {
  for (const path of ["/mcp", "/api/mcp", "/sse"]) {
    const Transport = path === "/sse" ? SSEClientTransport : StreamableHTTPClientTransport;
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new Transport(new URL(base + path), { requestInit: { headers: { authorization } } }));
    const { tools } = await client.listTools();
    const result = await client.callTool({ name: "echo", arguments: { text: path } });
    console.log(result.structuredContent.text, tools.length);
    await client.close();
  }
}

main(...process.argv.slice(2));

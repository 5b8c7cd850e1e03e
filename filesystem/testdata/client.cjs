// Drives the server with the official TypeScript SDK, which also checks each result against its output schema.
const assert = require("node:assert/strict");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main(command, cwd) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, cwd }));
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((t) => t.name), ["edit", "glob", "grep", "list", "move", "patch", "read", "read_image", "replace", "undo", "write"]);
  const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;

  assert.ok((await call("glob", { pat: "**/server.go" })).files.includes("httptest/server.go"));
  const { matches } = await call("grep", { pat: `return "I'm a \\w+"`, glob: "*.go" });
  const [path, line, text] = matches[0].split(":");
  assert.deepEqual([matches.length, path], [1, "status.go"]);
  const { content } = await call("read", { path, offset: line - 1, limit: 1 });
  assert.equal(content, `${line.padStart(4)}| \t\t${text}`);
  assert.equal((await call("edit", { path, old: text, new: text.replace("teapot", "kettle") })).replacements, 1);
  assert.equal((await call("edit", { path, old: text, new: "" })).success, false);
  await client.close();
}

main(...process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});

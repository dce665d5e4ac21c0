// An MCP server on the TypeScript SDK 2 whose tools depend on its argument.
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const word = process.argv.at(-1);
const names = ["say"];
if (/^[a-z]+$/.test(word)) {
  names.push(`say_${word}`);
} else if (!process.argv.includes("--optional")) {
  console.error("no word given");
  process.exit(1);
}

function build() {
  const server = new McpServer({ name: "word", version: "1.0.0" });
  const inputSchema = fromJsonSchema({ type: "object", properties: { to: { type: "string" } }, required: ["to"] });
  for (const name of names) {
    server.registerTool(name, { inputSchema }, ({ to }) => ({ content: [{ type: "text", text: `${word}, ${to}` }] }));
  }
  return server;
}

serveStdio(build, { legacy: process.argv.includes("--modern-only") ? "reject" : "serve" });

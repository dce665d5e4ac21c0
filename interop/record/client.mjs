// The TypeScript SDK client that transcripts are recorded from. After its name, each argument
// is a step: "list", "level LEVEL", "subscribe URI", or a tool's name and its arguments.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CreateMessageRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [name, ...steps] = process.argv.slice(2);
const client = new Client({ name, version: "1.0.0" }, { capabilities: { sampling: {} } });
client.setRequestHandler(CreateMessageRequestSchema, () => ({ model: "none", role: "assistant", content: { type: "text", text: "Hello." } }));
await client.connect(new StdioClientTransport({ command: "server", env: process.env }));

for (const step of steps) {
  const [, verb, rest] = step.match(/^(\S+) ?(.*)$/);
  if (verb === "list") await client.listTools();
  else if (verb === "level") await client.setLoggingLevel(rest);
  else if (verb === "subscribe") await client.subscribeResource({ uri: rest });
  else await client.callTool({ name: verb, arguments: JSON.parse(rest) }, undefined, { onprogress() {} });
}
await client.close();

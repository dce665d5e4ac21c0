// An MCP server that ignores the end of its input. After SIGTERM it takes three
// seconds to save, into the file that it is given.
import { writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

setInterval(() => {}, 60_000);
process.on("SIGTERM", async () => {
  await setTimeout(3000);
  writeFileSync(process.argv[2], "saved");
  process.exit();
});
serveStdio(() => new McpServer({ name: "saver", version: "1.0.0" }));

// An MCP server that starts only if the SHA-256 of $SECRET is its argument, so
// a start proves that every byte arrived. It is careless with a wrong secret.
import { hash } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

if (hash("sha256", process.env.SECRET) !== process.argv[2]) {
  console.error(`<em>wrong secret:</em> ${process.env.SECRET}`);
  process.exit(1);
}

serveStdio(() => {
  const server = new McpServer({ name: "vault", version: "1.0.0" });
  server.registerTool("look", {}, () => ({ content: [{ type: "text", text: "The vault is open." }] }));
  return server;
});

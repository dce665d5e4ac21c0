import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { delimiter } from "node:path";
import { test } from "node:test";
import { typescript1 } from "./support/clients.js";
import { inInterop, superargs } from "./support/launch.js";
import { entryOf } from "./support/manual.js";

// agents.test.js gives the other entries to the programs themselves.
for (const [client, key] of Object.entries({ "Claude Desktop": "mcpServers", "Cursor": "mcpServers", "VS Code": "servers" })) {
  test(`the manual's entry for ${client} starts its server`, async (t) => {
    const { command, args } = JSON.parse(entryOf(client))[key].postgres;
    const launch = { ...superargs(...args), command };
    launch.env.PATH = inInterop("bin") + delimiter + launch.env.PATH;
    const session = await typescript1(t, launch);
    await session.update({ databaseUrl: "postgres://localhost/unused" }); // it connects only for a query
    assert.deepEqual(await session.toolNames(), ["query", "update_args"]);
  });
}

test("the entry that --check prints works from another folder, with few variables", async (t) => {
  const { command, args, cwd, env } = superargs("--check", "--describe", "word=a greeting", "--", "node", "servers/word.js", "{{word}}");
  const report = execFileSync(command, args, { cwd, env, encoding: "utf8" });
  const [entry] = Object.values(JSON.parse(report.match(/^\{.*^\}/ms)[0]).mcpServers);

  const session = await typescript1(t, { ...entry, cwd: "/", env: { PATH: "/usr/bin:/bin", HOME: env.HOME, ...entry.env } });
  assert.equal((await session.list()).tools[0].inputSchema.properties.word.description, "a greeting");
  await session.update({ word: "hello" });
  assert.equal(await session.text("say", { to: "you" }), "hello, you");
});

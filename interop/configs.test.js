import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { test } from "node:test";
import { typescript1 } from "./support/clients.js";
import { inInterop, superargs } from "./support/launch.js";

const manual = readFileSync(inInterop("../docs/clients.md"), "utf8");

const exampleUnder = (heading) => manual.split(`### ${heading}\n`)[1].match(/```\w+\n(.*?)```/s)[1];
const tomlValue = (text, key) => JSON.parse(text.match(new RegExp(`^${key} = (.*)$`, "m"))[1]);

for (const [client, read] of Object.entries({
  "Claude Desktop": (text) => JSON.parse(text).mcpServers.postgres,
  "Claude Code": (text) => ({ command: "sh", args: ["-c", text.replace("claude mcp add postgres --", "exec")] }),
  "Cursor": (text) => JSON.parse(text).mcpServers.postgres,
  "VS Code": (text) => JSON.parse(text).servers.postgres,
  "Codex": (text) => ({ command: tomlValue(text, "command"), args: tomlValue(text, "args") }),
})) {
  test(`the manual's entry for ${client} starts its server`, async (t) => {
    const { command, args } = read(exampleUnder(client));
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

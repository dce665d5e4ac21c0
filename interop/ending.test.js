import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { typescript1 } from "./support/clients.js";
import { inInterop, newFolder, script, superargs } from "./support/launch.js";

function livingProcesses() {
  const table = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return [...table.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map(([, pid, parent, command]) => ({ pid: +pid, parent: +parent, command }));
}

function descendantsOf(pid, all = livingProcesses()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

/** Polls, since the end of a process that is not our child raises no event. */
async function survivorsOf(processes) {
  const survivors = () => livingProcesses().filter(({ pid }) => processes.some((known) => known.pid === pid));
  for (let tries = 0; tries < 200 && survivors().length > 0; tries++) await setTimeout(100);
  return survivors();
}

async function startStubbornServer(t) {
  const client = await typescript1(t, superargs("--stdio", "MOOD={{mood:-}} npx -y @modelcontextprotocol/server-everything"));
  await client.text("toggle-subscriber-updates"); // starts a timer, so that the end of its input doesn't stop it
  const tree = descendantsOf(client.transport.pid);
  const server = tree.find(({ command }) => /node .*mcp-server-everything/.test(command));
  assert.notEqual(server.parent, client.transport.pid, "npx stands between superargs and the server");
  return { client, tree, server };
}

for (const [ending, end] of Object.entries({
  "SIGKILL of superargs": (client) => process.kill(client.transport.pid, "SIGKILL"),
  "SIGTERM of superargs": (client) => process.kill(client.transport.pid, "SIGTERM"),
  "the client closes": (client) => client.close(),
})) {
  test(`no process is left behind npx after ${ending}`, async (t) => {
    const { client, tree } = await startStubbornServer(t);
    await end(client);
    const survivors = await survivorsOf(tree);
    for (const { pid } of survivors) process.kill(pid, "SIGKILL");
    assert.deepEqual(survivors, []);
  });
}

test("the server behind npx is gone when an update replies", async (t) => {
  const { client, server } = await startStubbornServer(t);
  await client.update({ mood: "calm" });
  assert.deepEqual(livingProcesses().filter(({ pid }) => pid === server.pid), []);
});

for (const [title, ...server] of [
  ["a FastMCP lifespan that needs 1 s after its input ends", "python", inInterop("servers/saver.py")],
  ["a server that needs 3 s after SIGTERM", "node", inInterop("servers/saver.js")],
]) {
  test(`${title} saves at an update and at exit`, () => {
    const { command, args, env } = superargs("--wait", "--", ...server, "{{file}}");
    const cwd = newFolder();
    const input = script(["update_args", { file: "at-update" }], ["update_args", { file: "at-exit" }]);
    const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, input, encoding: "utf8" });
    assert.equal(status, 0, stderr);
    assert.deepEqual(readdirSync(cwd).sort(), ["at-exit", "at-update"]);
    assert.doesNotMatch(stdout + stderr, /killed/);
  });
}

test("a server that had to be killed is named in the reply and the log", async (t) => {
  const client = await typescript1(t, superargs("--stop-timeout", "100ms", "--", "node", inInterop("servers/stubborn.js"), "{{word:-hello}}"));
  assert.match(await client.update({ word: "goodbye" }), /--stop-timeout.*killed/);
  await client.close();
  assert.match(client.stderr, /killed/);
});

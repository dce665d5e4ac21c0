import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MODERN, typescript1, typescript2 } from "./support/clients.js";
import { superargs } from "./support/launch.js";
import { needsArgumentInModernEra, starts, wordServers, wrap } from "./support/words.js";

const [startsWithout, needsArgument] = starts;

/** Connects as Claude Desktop is reported to: it lists once, and can call only what it saw then. */
async function keepFirstList(t, launch, connect = typescript1) {
  const client = await connect(t, launch, { name: "claude-ai" });
  const { call } = client;
  client.firstList = await client.toolNames();
  client.call = (name, args) => {
    assert.ok(client.firstList.includes(name), `${name} was not in the first list`);
    return call(name, args);
  };
  return client;
}

async function flowThroughCallTool(client) {
  for (const word of ["hello", "goodbye"]) {
    assert.match(await client.update({ word }), new RegExp(`say_${word}.*call_tool`));
    const { tools } = JSON.parse(await client.text("call_tool"));
    assert.deepEqual(tools.map((tool) => tool.name), ["say", `say_${word}`]);
    assert.deepEqual(tools[1].inputSchema.required, ["to"]);
    assert.equal(await client.text("call_tool", { name: `say_${word}`, arguments: { to: "you" } }), `${word}, you`);
    assert.equal(await client.text("call_tool", { name: "say", arguments: '{"to": "text"}' }), `${word}, text`);
  }
}

for (const server of [wordServers.goLegacy, wordServers.python, wordServers.goDual, wordServers.typescriptDual]) {
  test(`claude-ai reaches a ${server.title} that needs its argument through call_tool`, async (t) => {
    const client = await keepFirstList(t, wrap(server, needsArgument));
    assert.deepEqual(client.firstList, ["update_args", "call_tool"]);
    await flowThroughCallTool(client);
  });

  test(`claude-ai keeps the tools of a ${server.title} that starts without its argument, and reaches its later ones`, async (t) => {
    const client = await keepFirstList(t, wrap(server, startsWithout));
    assert.deepEqual(client.firstList, ["say", "update_args", "call_tool"]);
    await flowThroughCallTool(client);
    assert.equal(await client.text("say", { to: "you" }), "goodbye, you");
  });

  test(`claude-ai reaches the later tools of a ${server.title} with --call-tool always`, async (t) => {
    const client = await keepFirstList(t, superargs("--call-tool", "always", "--", ...server.command, "--optional", "{{word:-0}}"));
    assert.deepEqual(client.firstList, ["say", "update_args", "call_tool"]);
    await flowThroughCallTool(client);
  });
}

for (const server of [wordServers.goDual, wordServers.typescriptModern]) {
  test(`claude-ai in ${MODERN} reaches a ${server.title} through call_tool`, async (t) => {
    await flowThroughCallTool(await keepFirstList(t, wrap(server, needsArgumentInModernEra), typescript2({ pin: MODERN })));
  });
}

test("claude-ai gets no call_tool with --call-tool never", async (t) => {
  const client = await keepFirstList(t, wrap(wordServers.goDual, { ...needsArgument, flags: ["--call-tool", "never"] }));
  assert.deepEqual(client.firstList, ["update_args"]);
});

test("call_tool carries progress back and a cancellation on", async (t) => {
  const launch = superargs("--wait", "--stdio", "tee ~/to-server.jsonl | MOOD={{mood}} npx -y @modelcontextprotocol/server-everything");
  const client = await keepFirstList(t, launch);
  await client.update({ mood: "patient" });
  client.sdk.onerror = undefined; // the server goes on reporting progress, which the SDK then takes for an error

  const stop = new AbortController();
  const operation = { name: "trigger-long-running-operation", arguments: { duration: 600, steps: 6000 } };
  const onprogress = ({ progress, total }) => stop.abort(`seen ${progress} of ${total}`);
  await assert.rejects(client.sdk.callTool({ name: "call_tool", arguments: operation }, undefined, { signal: stop.signal, onprogress }), /seen 1 of 6000/);
  await client.close();

  const received = readFileSync(join(launch.env.HOME, "to-server.jsonl"), "utf8").trim().split("\n").map((line) => JSON.parse(line));
  const [call, cancellation] = received.slice(-2);
  assert.deepEqual(call.params, { ...operation, _meta: { progressToken: call.id } });
  assert.deepEqual(cancellation, { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: call.id, reason: "seen 1 of 6000" } });
});

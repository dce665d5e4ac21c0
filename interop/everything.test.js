import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CallToolResultSchema,
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
  LoggingMessageNotificationSchema,
  ProgressNotificationSchema,
  ResourceUpdatedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { textOf, typescript1 } from "./support/clients.js";
import { superargs } from "./support/launch.js";

const launch = () => superargs("--stdio", "MOOD={{mood:-}} npx -y @modelcontextprotocol/server-everything");
const uri = "demo://resource/static/document/features.md";

const nextNotification = (sdk, schema) => new Promise((resolve) => sdk.setNotificationHandler(schema, ({ params }) => resolve(params)));

function answerTheServer(sdk) {
  sdk.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///projects/kiln", name: "kiln" }] }));
  sdk.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { name: "Wren" } }));
  sdk.setRequestHandler(CreateMessageRequestSchema, ({ params }) => ({
    role: "assistant",
    model: "shouter",
    content: { type: "text", text: params.messages[0].content.text.toUpperCase() },
  }));
}

const features = {
  async prompts({ sdk }) {
    const { prompts } = await sdk.listPrompts();
    assert.ok(prompts.some((prompt) => prompt.name === "args-prompt"));
    const { messages } = await sdk.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } });
    assert.match(messages[0].content.text, /Oslo/);
  },
  async completion({ sdk }) {
    const { completion } = await sdk.complete({ ref: { type: "ref/prompt", name: "completable-prompt" }, argument: { name: "department", value: "Eng" } });
    assert.deepEqual(completion.values, ["Engineering"]);
  },
  async resources({ sdk }) {
    const { resources } = await sdk.listResources();
    assert.ok(resources.some((resource) => resource.uri === uri));
    const { contents } = await sdk.readResource({ uri });
    assert.match(contents[0].text, /^# /);
  },
  // The client subscribes only once, so a later server knows of it only from superargs.
  async subscriptions(client) {
    const updated = nextNotification(client.sdk, ResourceUpdatedNotificationSchema);
    await client.text("toggle-subscriber-updates");
    assert.deepEqual(await updated, { uri });
    await client.text("toggle-subscriber-updates");
  },
  // Not through onprogress, which misses a notification that is read together with the result.
  async progress({ sdk }) {
    const seen = [];
    sdk.setNotificationHandler(ProgressNotificationSchema, ({ params }) => seen.push(params));
    await sdk.callTool({ name: "trigger-long-running-operation", arguments: { duration: 0.03, steps: 3 }, _meta: { progressToken: "p" } });
    assert.deepEqual(seen, [1, 2, 3].map((progress) => ({ progress, total: 3, progressToken: "p" })));
  },
  async sampling(client) {
    assert.match(await client.text("trigger-sampling-request", { prompt: "quiet words" }), /QUIET WORDS/);
  },
  async roots(client) {
    assert.match(await client.text("get-roots-list"), /file:\/\/\/projects\/kiln/);
  },
  async elicitation(client) {
    assert.match(await client.text("trigger-elicitation-request"), /Name: Wren/);
  },
};

test("server-everything keeps its features across an update", async (t) => {
  const client = await typescript1(t, launch(), { capabilities: { roots: {}, sampling: {}, elicitation: {} }, prepare: answerTheServer });
  const tryFeatures = async (when) => {
    for (const [name, check] of Object.entries(features)) await t.test(`${name} ${when}`, () => check(client));
  };
  await client.sdk.subscribeResource({ uri });
  await tryFeatures("before");

  const updated = nextNotification(client.sdk, ResourceUpdatedNotificationSchema);
  await client.update({ mood: "pa$word&x=1\nO'Brien $(touch x) 你好" });
  assert.deepEqual(await updated, { uri });
  assert.equal(JSON.parse(await client.text("get-env")).MOOD, "pa$word&x=1\nO'Brien $(touch x) 你好");
  await tryFeatures("after");
});

test("server-everything keeps the client's log level across an update", async (t) => {
  const client = await typescript1(t, launch());
  const logged = [];
  client.sdk.setNotificationHandler(LoggingMessageNotificationSchema, ({ params }) => logged.push(params.level));
  await client.sdk.setLoggingLevel("error");
  await client.update({ mood: "calm" });

  await client.sdk.subscribeResource({ uri }); // which it logs as info
  assert.deepEqual(logged, []);
  await client.sdk.setLoggingLevel("info");
  await client.sdk.unsubscribeResource({ uri });
  assert.deepEqual(logged, ["info"]);
});

test("server-everything runs only its read-only tools while an argument is unset", async (t) => {
  const client = await typescript1(t, superargs("--stdio", "MOOD={{mood}} npx -y @modelcontextprotocol/server-everything"));
  assert.equal(await client.text("echo", { message: "hello" }), "Echo: hello");
  assert.match(await client.failure("toggle-subscriber-updates"), /only read-only tools.*update_args.*\{\{mood:-\}\}/);
  await client.update({ mood: "calm" });
  await client.text("toggle-subscriber-updates");
  await client.text("toggle-subscriber-updates");
});

/** Starts a task of four seconds. The stream yields its creation, each status, and then a result or an error. */
const research = ({ sdk }) =>
  sdk.experimental.tasks.callToolStream({ name: "simulate-research-query", arguments: { topic: "kilns" } }, CallToolResultSchema, { task: {} });

test("an update waits for a running task, whose result arrives", async (t) => {
  const client = await typescript1(t, launch());
  const stream = research(client);
  assert.equal((await stream.next()).value.type, "taskCreated");
  const [reply, messages] = await Promise.all([client.update({ mood: "calm" }), Array.fromAsync(stream)]);
  assert.ifError(messages.at(-1).error);
  assert.match(textOf(messages.at(-1).result), /Research Report: kilns/);
  assert.doesNotMatch(reply, /cut short/);
});

test("an update says that it cut a task short", async (t) => {
  const client = await typescript1(t, superargs("--drain-timeout", "100ms", ...launch().args));
  const stream = research(client);
  await stream.next();
  const [reply, messages] = await Promise.all([client.update({ mood: "calm" }), Array.fromAsync(stream)]);
  assert.match(reply, /cut short.*: 1\./);
  assert.equal(messages.at(-1).type, "error");
  t.diagnostic(messages.at(-1).error.message);
});

test("a paused task call gets an error that the SDK shows", async (t) => {
  const client = await typescript1(t, launch());
  await client.failure("update_args", { mod: "calm" });
  const [{ error }] = await Array.fromAsync(research(client));
  assert.match(error.message, /calls are paused.*update_args/);
});

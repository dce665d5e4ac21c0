// Each real client behind one interface, so that a flow is written once.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Transport2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { inInterop } from "./launch.js";

export const MODERN = "2026-07-28";
export const LEGACY = "2025-11-25";

export const textOf = (result) => result.content.map((part) => part.text).join("\n");

/**
 * A client's connection to superargs. A subclass supplies list, call and close,
 * and emits "toolsChanged", "link" for a URL-mode elicitation, and "error".
 */
class Session extends EventEmitter {
  /** The protocol revision that the client settled on. */
  version;
  stderr = "";

  constructor(t) {
    super();
    t.after(async () => {
      await this.close();
      if (!t.passed) t.diagnostic(this.stderr);
    });
  }

  collectStderr(stream) {
    stream.setEncoding("utf8").on("data", (text) => (this.stderr += text));
  }

  async next(event) {
    const [data] = await once(this, event, { signal: AbortSignal.timeout(120_000) }); // so that a hang fails one test
    return data;
  }

  async toolNames() {
    const { tools } = await this.list();
    return tools.map((tool) => tool.name);
  }

  /** Calls a tool that must succeed, and returns its text. */
  async text(name, args = {}) {
    const result = await this.call(name, args);
    assert.ok(!result.isError, textOf(result));
    return textOf(result);
  }

  /** Calls a tool that must fail, and returns its text. */
  async failure(name, args = {}) {
    const result = await this.call(name, args);
    assert.ok(result.isError, textOf(result));
    return textOf(result);
  }

  /** Sets values that must start the server, and waits until the client's SDK has heard of new tools. */
  async update(values) {
    const [text] = await Promise.all([
      this.text("update_args", values).then((text) => (assert.match(text, /^Updated successfully\./), text)),
      this.next("toolsChanged"),
    ]);
    return text;
  }
}

class TypeScriptSession extends Session {
  constructor(t, Client, Transport, launch, { name = "typescript-sdk", linkAnswer, ...options }) {
    super(t);
    this.linkAnswer = linkAnswer;
    this.transport = new Transport({ ...launch, stderr: "pipe" });
    this.collectStderr(this.transport.stderr);
    this.sdk = new Client(
      { name, version: "1.0.0" },
      {
        capabilities: linkAnswer ? { elicitation: { url: {} } } : {},
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => this.emit("toolsChanged") } },
        ...options,
      },
    );
    this.sdk.onerror = (error) => this.emit("error", error);
  }

  list = () => this.sdk.listTools();
  call = (name, args) => this.sdk.callTool({ name, arguments: args });
  close = () => this.sdk.close();

  answerLink = (request) => {
    this.emit("link", request.params.url);
    return { action: this.linkAnswer };
  };
}

/** With linkAnswer, "accept" or "decline", the client takes URL-mode elicitation. prepare gets the SDK's client. */
export async function typescript1(t, launch, { prepare, ...options } = {}) {
  const session = new TypeScriptSession(t, Client1, Transport1, launch, options);
  if (options.linkAnswer) session.sdk.setRequestHandler(ElicitRequestSchema, session.answerLink);
  session.transport.setProtocolVersion = (version) => (session.version = version);
  prepare?.(session.sdk);
  await session.sdk.connect(session.transport);
  return session;
}

export function typescript2(mode) {
  return async (t, launch, options = {}) => {
    const session = new TypeScriptSession(t, Client2, Transport2, launch, { ...options, versionNegotiation: { mode } });
    if (options.linkAnswer) session.sdk.setRequestHandler("elicitation/create", session.answerLink);
    await session.sdk.connect(session.transport);
    session.version = session.sdk.getNegotiatedProtocolVersion();
    return session;
  };
}

/**
 * A client in another language. It reads an order on each line: {} to list the
 * tools, or {name, arguments} to call one. It writes each event as [name, data];
 * the first "reply" is the revision. It accepts every link.
 */
class RemoteSession extends Session {
  constructor(t, [program, ...args], { command, args: serverArgs, cwd, env }) {
    super(t);
    this.process = spawn(program, [...args, command, ...serverArgs], { cwd, env });
    this.ended = once(this.process, "close");
    this.collectStderr(this.process.stderr);
    createInterface(this.process.stdout).on("line", (line) => {
      const [event, data] = JSON.parse(line);
      this.emit(event, event === "error" ? new Error(data) : data);
    });
  }

  order(call) {
    this.process.stdin.write(JSON.stringify(call) + "\n");
    return this.next("reply");
  }

  list = () => this.order({});
  call = (name, args) => this.order({ name, arguments: args });

  close() {
    this.process.stdin.end();
    return this.ended;
  }
}

function remote(...command) {
  return async (t, launch) => {
    const session = new RemoteSession(t, command, launch);
    session.version = await session.next("reply");
    return session;
  };
}

export const go = remote(inInterop("bin/remote"));
export const python = remote("python", inInterop("clients/remote.py"));

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inInterop, newFolder } from "./launch.js";
import { entryOf } from "./manual.js";
import { serveModel } from "./model.js";
import { isIsolated, killProcessesWithHome } from "./namespace.js";

/** One run of an agent program, in which the test is the model. */
class Conversation {
  /** The request that waits for the model's answer. */
  turn;
  /** Every request so far, as JSON. */
  received = "";
  output = "";

  constructor(t, agent, turns, [program, ...args], { cwd, env }) {
    assert.ok(isIsolated(), "an agent may run only where there is nothing but loopback");
    Object.assign(this, { agent, turns, project: cwd, home: env.HOME });
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    this.exited = once(child, "exit");
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (this.output += text));
    t.after(() => {
      if (!t.passed) t.diagnostic(this.output);
      killProcessesWithHome(this.home);
    });
  }

  async nextTurn() {
    const next = await Promise.race([this.turns.next(), this.exited]);
    assert.ok(next.value, `${this.agent.title} ended before the model was done`);
    [this.turn] = next.value;
    this.received += JSON.stringify(this.turn.body);
    return this.turn.result;
  }

  /** Each agent puts the server's name before a tool's in its own way. */
  offered(name) {
    return this.turn.tools.find((tool) => new RegExp(`postgres[-_]+${name}$`).test(`${tool.namespace}_${tool.name}`));
  }

  /** Says whether this request shows the way to a new tool: it offers it, names it for a search, or has call_tool. */
  showsNew(name) {
    if (this.agent.keepsFirstList) return Boolean(this.offered("call_tool"));
    return Boolean(this.offered(name)) || JSON.stringify(this.turn.body).includes(`mcp__postgres__${name}`);
  }

  /** Returns a tool that this request offers, or that its tool search finds. */
  async find(name) {
    const [searchName, args] = this.agent.search?.(name) ?? [];
    const search = this.turn.tools.find((tool) => tool.name === searchName);
    while (search && !this.offered(name)) {
      this.turn.answer({ tool: search, args });
      // Claude Code doesn't wait for a slow server, and has the model search again.
      if (!/still connecting/.test(await this.nextTurn())) break;
    }
    return this.offered(name) ?? assert.fail(`the model is not offered ${name}, only ${this.turn.tools.map((tool) => tool.name).join(", ")}`);
  }

  /** Calls a tool, and returns the result as the model gets it. */
  async call(name, args = {}) {
    const tool = await this.find(name);
    this.turn.answer({ tool, args });
    return this.nextTurn();
  }

  /** Calls a tool that the server has only since an update. */
  callNew(name, args = {}) {
    return this.agent.keepsFirstList ? this.call("call_tool", { name, arguments: args }) : this.call(name, args);
  }

  async update(values) {
    const reply = await this.call("update_args", values);
    assert.match(reply, /Updated successfully\./);
    return reply;
  }

  async end() {
    this.turn.answer({ text: "That is all." });
    assert.deepEqual(await this.exited, [0, null]);
  }
}

/** Returns the manual's entry for an agent, with other arguments for superargs. */
export function entryWith(agent, ...args) {
  const entry = entryOf(agent.title);
  const changed = entry
    .replace(/"--", "npx", .*"\{\{databaseUrl\}\}"/, () => JSON.stringify(args).slice(1, -1))
    .replace(/(?<= -- superargs ).*/, () => args.map((arg) => `'${arg.replaceAll("'", `'\\''`)}'`).join(" "));
  assert.notEqual(changed, entry);
  return changed;
}

/** Starts an agent with a config entry, in a new home and project, and waits for its first request. */
export async function converse(t, agent, entry) {
  const [home, project] = [newFolder("home"), newFolder("project")];
  const save = (path, content) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content));
  };
  save(".npmrc", "offline=true\nupdate-notifier=false\n");
  symlinkSync(inInterop("node_modules"), join(project, "../node_modules")); // where npx finds the pinned servers

  const { url, turns } = await serveModel(t, agent.api);
  const { command, env } = agent.setUp({ entry, url, project, save });
  const PATH = [inInterop("bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":");
  const conversation = new Conversation(t, agent, turns, command, { cwd: project, env: { PATH, HOME: home, TMPDIR: newFolder("tmp"), ...env } });
  await conversation.nextTurn();
  return conversation;
}

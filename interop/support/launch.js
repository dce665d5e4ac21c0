import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const inInterop = (path) => join(import.meta.dirname, "..", path);

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "superargs-interop-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
// Without this, a signal would skip every exit handler and leave PostgreSQL running.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

/** Returns a new folder, which is removed at exit. */
export function newFolder(name = "folder") {
  const folder = join(mkdtempSync(join(scratch, "t")), name);
  mkdirSync(folder);
  return folder;
}

/** Says how a client is to start the built binary, with an empty home folder of its own. */
export function superargs(...args) {
  return {
    command: inInterop("bin/superargs"),
    args,
    cwd: inInterop("."), // where npx finds the pinned servers
    env: {
      PATH: process.env.PATH,
      HOME: newFolder("home"),
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    },
  };
}

/** Copies the traffic of both directions into the launch's home folder. */
export function recorded(launch) {
  const line = 'tee ~/from-client.jsonl | "$@" | tee ~/to-client.jsonl';
  return { ...launch, command: "sh", args: ["-c", line, "sh", launch.command, ...launch.args] };
}

/** Closes the client of a recorded launch, and searches its log, its traffic and every other file in its home folder. */
export async function assertNoTrace(client, launch, pattern) {
  await client.close();
  assert.doesNotMatch(client.stderr, pattern);
  assert.match(readFileSync(join(launch.env.HOME, "to-client.jsonl"), "utf8"), /"result"/);
  for (const entry of readdirSync(launch.env.HOME, { recursive: true, withFileTypes: true })) {
    if (entry.isFile()) assert.doesNotMatch(readFileSync(join(entry.parentPath, entry.name), "utf8"), pattern, entry.name);
  }
}

/** Returns the input of a script that makes these calls, each a [tool, arguments], with ids from 1. */
export function script(...calls) {
  return calls.map(([name, args], i) => JSON.stringify({ jsonrpc: "2.0", id: i + 1, method: "tools/call", params: { name, arguments: args } }) + "\n").join("");
}

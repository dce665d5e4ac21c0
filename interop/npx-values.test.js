// npx runs its arguments through a shell, and doesn't quote all of them. A value must arrive exactly or be refused.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { textOf, typescript1 } from "./support/clients.js";
import { newFolder, superargs } from "./support/launch.js";

const server = `#!/usr/bin/env node
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "argv", version: "1" } },
    "tools/list": { tools: [{ name: "argv", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: Buffer.from(JSON.stringify(process.argv.slice(2))).toString("hex") }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
`;

/** Wraps npx in a project whose argv-server reports its arguments, beside files that a pattern can match. */
function inProject(shell, ...words) {
  const cwd = newFolder();
  mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
  writeFileSync(join(cwd, "node_modules/.bin/argv-server"), server, { mode: 0o755 });
  for (const file of ["a1", "1"]) writeFileSync(join(cwd, file), "");
  writeFileSync(join(cwd, "package.json"), "{}");
  const launch = superargs("--", "npx", ...words);
  return { ...launch, cwd, env: { ...launch.env, npm_config_script_shell: shell } };
}

// In hex, so that no masking of values can change the answer.
const argv = async (client) => JSON.parse(Buffer.from(await client.text("argv"), "hex"));

const arriving = [
  '{"a":[1,2],"b":{"c":"d,e"}}',
  "postgres://u:p@[::1]:5432/db",
  "[::1]:8080",
  "p{a}ss,w0rd!^%=",
  "a]b[c",
  "{a,b} a[0-9]",
  "''a\\'''b\" $(echo run) `echo run` * ~ #\n你好'",
  "x".repeat(100 << 10),
];
const expanding = ["{db,--allow-write}", "a{1..3}", "{a},b}", "a[0-9]", "[::1]"];

for (const shell of ["bash", "dash"]) {
  test(`under ${shell}, a value reaches npx's server exactly or is refused`, async (t) => {
    const client = await typescript1(t, inProject(shell, "-y", "argv-server", "{{v}}"));
    for (const v of arriving) {
      await client.text("update_args", { v });
      assert.deepEqual(await argv(client), [v]);
    }
    for (const v of expanding) assert.match(await client.failure("update_args", { v }), /npx would let its shell expand/);
    assert.match(await client.failure("update_args", { v: "'".repeat(40 << 10) }), /npx joins all its arguments/);
  });

  test(`under ${shell}, two values can't make one pattern, and unset ones stay one word`, async (t) => {
    const client = await typescript1(t, inProject(shell, "-y", "argv-server", "{{a}},{{b}}", "--pw={{c:-a[0-9]}}"));
    const listed = await client.toolNames();
    assert.ok(listed.includes("argv"), `${listed}`);
    const [unset, ...rest] = await argv(client);
    assert.match(unset, /^\{\{a\}\}(_unset)+,\{\{b\}\}(_unset)+$/);
    assert.deepEqual(rest, ["--pw=a[0-9]"]);
    assert.match(await client.failure("update_args", { a: "{db", b: "--allow-write}" }), /npx would let its shell expand/);
  });

  test(`under ${shell}, the command that npx runs takes only harmless characters`, async (t) => {
    const launch = inProject(shell, "-y", "-p", "./node_modules/empty", "argv-{{v}}", "word");
    mkdirSync(join(launch.cwd, "node_modules/empty"));
    writeFileSync(join(launch.cwd, "node_modules/empty/package.json"), '{"name":"empty","version":"1.0.0"}');
    const client = await typescript1(t, launch);
    assert.match(await client.failure("update_args", { v: "$(echo server)" }), /text that npx may run/);
    assert.match(textOf(await client.call("update_args", { v: "server" })), /^Updated successfully/);
    assert.deepEqual(await argv(client), ["word"]);
  });
}

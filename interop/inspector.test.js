import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { LEGACY, MODERN, textOf } from "./support/clients.js";
import { inInterop } from "./support/launch.js";
import { assertExplainsMismatch, expectedVersion, needsArgumentInModernEra, starts, wordServers, wrap } from "./support/words.js";

const eras = { legacy: { speaks: [LEGACY] }, auto: { speaks: [MODERN, LEGACY] }, modern: { speaks: [MODERN] } };

/** The Inspector's CLI does one operation, with a superargs of its own. */
function inspect({ command, args, cwd, env }, era, ...operation) {
  const config = join(env.HOME, "servers.json");
  writeFileSync(config, JSON.stringify({ mcpServers: { word: { command, args } } }));
  const options = ["--cli", "--config", config, "--server", "word", "--protocol-era", era, ...operation];
  return spawnSync(inInterop("node_modules/.bin/mcp-inspector"), options, { cwd, env, encoding: "utf8" });
}

function resultOf({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

for (const [era, client] of Object.entries(eras)) {
  describe(`Inspector CLI, ${era}`, () => {
    for (const server of [wordServers.goLegacy, wordServers.goDual]) {
      for (const start of era === "modern" ? [...starts, needsArgumentInModernEra] : starts) {
        const pair = `${server.title} that ${start.title}`;
        const version = expectedVersion(client, server, start);
        // --strict fails on a schema that some model API would reject.
        const list = () => inspect(wrap(server, start), era, "--method", "tools/list", "--strict");
        const update = () => inspect(wrap(server, start), era, "--method", "tools/call", "--tool-name", "update_args", "--tool-arg", "word=hello");

        if (!version) {
          test(`${pair}: refused on connecting`, () => {
            const { status, stderr } = list();
            assert.notEqual(status, 0);
            assert.match(stderr, /unsupported protocol version|did not offer pinned protocol version 2026-07-28/);
          });
        } else if (!server.speaks.includes(version)) {
          test(`${pair}: told who speaks what`, () => assertExplainsMismatch(textOf(JSON.parse(update().stdout)), version));
        } else {
          test(`${pair}: lists and updates`, () => {
            assert.deepEqual(resultOf(list()).tools.map((tool) => tool.name), start.optional ? ["say", "update_args"] : ["update_args"]);
            assert.match(textOf(resultOf(update())), /^Updated successfully\./);
          });
        }
      }
    }
  });
}

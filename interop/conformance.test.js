import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { VERSION_KEY, withBridge } from "./support/bridge.js";
import { LEGACY, MODERN, textOf } from "./support/clients.js";
import { inInterop, newFolder, superargs } from "./support/launch.js";

const server = inInterop("bin/everything-server"); // the Go SDK's, written for the suite
const wrapped = (...flags) => superargs(...flags, "--", "MOOD={{mood}}", server);

async function nothing() {}

async function legacyUpdate(connection, common) {
  const reply = await connection.request({ method: "tools/call", params: { name: "update_args", arguments: { mood: "calm" }, ...common } });
  assert.match(textOf(reply.result), /^Updated successfully\./);
}

async function modernUpdate(connection) {
  const common = { _meta: { [VERSION_KEY]: MODERN, "io.modelcontextprotocol/clientCapabilities": {} } };
  const reply = await connection.request({ method: "server/discover", params: common });
  assert.ok(reply.result.supportedVersions.includes(MODERN));
  await legacyUpdate(connection, common);
}

/** Runs the suite's scenarios for a revision, and returns each check as {name, passed, why}. */
async function runSuite(revision, launch, prepare) {
  const folder = newFolder("results");
  const scenario = () => readdirSync(folder).length; // the suite makes a folder as it begins each
  await withBridge({ launch, modern: revision === MODERN, prepare, scenario }, (url) => {
    const args = [inInterop("node_modules/.bin/conformance"), "server", "--url", url, "--requirements", revision, "--output-dir", folder];
    return once(spawn(process.execPath, args, { env: {}, stdio: ["ignore", "ignore", "inherit"] }), "exit");
  });

  return readdirSync(folder).flatMap((entry) => {
    const file = join(folder, entry, "checks.json");
    const title = entry.replace(/-\d{4}-\d\d-\d\dT.*/, "");
    const checks = existsSync(file) ? JSON.parse(readFileSync(file)) : [];
    return checks.map(({ id, status, errorMessage }) => ({ name: `${title}: ${id}`, passed: status === "SUCCESS", why: errorMessage ?? status }));
  });
}

/** Returns the checks that passed more often in expected than in actual, each with the reason. */
function lostChecks(expected, actual) {
  const passes = (checks, name) => checks.filter((check) => check.name === name && check.passed).length;
  return [...new Set(expected.map(({ name }) => name))]
    .filter((name) => passes(actual, name) < passes(expected, name))
    .map((name) => `${name}: ${actual.find((check) => check.name === name && !check.passed)?.why ?? "not run"}`);
}

for (const { revision, update, era, fewest } of [
  { revision: LEGACY, update: legacyUpdate, era: "auto", fewest: 75 },
  { revision: MODERN, update: modernUpdate, era: "modern", fewest: 140 },
]) {
  let direct;
  for (const [when, flags, prepare] of [
    ["before an update", [], nothing],
    ["after an update", [], update],
    ["when it stood in for the handshake", ["--wait", "--era", era], update],
  ]) {
    test(`each check of ${revision} that the server passes alone also passes through superargs ${when}`, async (t) => {
      const expected = await (direct ??= runSuite(revision, { command: server, env: {} }, nothing));
      const { length: passed } = expected.filter((check) => check.passed);
      assert.ok(passed >= fewest, `only ${passed} checks pass without superargs, so the bridge or the server is broken`);
      t.diagnostic(`${passed} checks pass without superargs`);

      assert.deepEqual(lostChecks(expected, await runSuite(revision, wrapped(...flags), prepare)), []);
    });
  }
}

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { go, LEGACY, MODERN, python, typescript1, typescript2 } from "./support/clients.js";
import { assertExplainsMismatch, expectedVersion, needsArgumentInModernEra, starts, wordServers, wrap } from "./support/words.js";

const clients = [
  { title: "TypeScript SDK 1", connect: typescript1, speaks: [LEGACY] },
  { title: "TypeScript SDK 2, legacy", connect: typescript2("legacy"), speaks: [LEGACY] },
  { title: "TypeScript SDK 2, auto", connect: typescript2("auto"), speaks: [MODERN, LEGACY] },
  { title: "TypeScript SDK 2, pinned", connect: typescript2({ pin: MODERN }), speaks: [MODERN] },
  { title: "Go SDK", connect: go, speaks: [MODERN, LEGACY] },
  { title: "Python SDK", connect: python, speaks: [LEGACY] },
];

async function wholeFlow(client, start) {
  assert.deepEqual(await client.toolNames(), start.optional ? ["say", "update_args"] : ["update_args"]);
  for (const word of ["hello", "goodbye"]) {
    await client.update({ word });
    assert.deepEqual(await client.toolNames(), ["say", `say_${word}`, "update_args"]);
    assert.equal(await client.text(`say_${word}`, { to: "世界" }), `${word}, 世界`);
  }
}

for (const client of clients) {
  describe(client.title, () => {
    for (const server of Object.values(wordServers)) {
      for (const start of client.speaks.includes(MODERN) ? [...starts, needsArgumentInModernEra] : starts) {
        const pair = `${server.title} that ${start.title}`;
        const version = expectedVersion(client, server, start);
        const connect = async (t) => {
          const session = await client.connect(t, wrap(server, start));
          assert.equal(session.version, version);
          return session;
        };

        if (!version) {
          // The SDK puts its own words in place of any error but "unsupported version".
          test(`${pair}: refused on connecting`, (t) =>
            assert.rejects(connect(t), (error) =>
              error.data?.supported?.includes(LEGACY) ?? error.message.includes(`did not offer pinned protocol version ${MODERN}`)));
        } else if (!server.speaks.includes(version)) {
          test(`${pair}: told who speaks what`, async (t) => {
            const session = await connect(t);
            assertExplainsMismatch(await session.failure("update_args", { word: "hello" }), version);
            assertExplainsMismatch(await session.failure("say", { to: "you" }), version);
          });
        } else {
          test(`${pair}: works in ${version}`, async (t) => wholeFlow(await connect(t), start));
        }
      }
    }
  });
}

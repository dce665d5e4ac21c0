import { processesWithHome, skip } from "./support/namespace.js"; // first, since it starts this file anew
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { agents, geminiCli, opencode } from "./support/agents.js";
import { MODERN } from "./support/clients.js";
import { converse, entryWith } from "./support/conversation.js";
import { inInterop, newFolder } from "./support/launch.js";
import { entryOf, sectionOf } from "./support/manual.js";
import { startPostgres } from "./support/postgres.js";

const options = { skip, timeout: 180_000 };

const passwords = { staging: "c0rrect-horse-battery", production: "staple/Tr0ub4dor&3" };
const whereAmI = { sql: "SELECT 'rows of ' || current_database() AS answer" };
const quoted = (path) => `'${inInterop(path)}'`;

let postgres;

/** Returns the address of a PostgreSQL with a user and a database for each password. */
function databaseAddress() {
  return (postgres ??= startPostgres().then(({ address, sql }) => {
    for (const [name, password] of Object.entries(passwords)) {
      sql("postgres", `CREATE USER ${name} PASSWORD '${password}'`);
      sql("postgres", `CREATE DATABASE ${name}`);
    }
    return address;
  }));
}

/** Repeats a step until it returns true. The tries are few, since an agent may take equal calls for a loop. */
async function eventually(step, what) {
  for (const pause of [0, 500, 3000, 15_000]) {
    await setTimeout(pause);
    if (await step()) return;
  }
  assert.fail(`gave up waiting until ${what}`);
}

/** Gives the agent more requests in which to offer a new tool, where a test is not about how soon it does. */
async function untilOffered(model, name) {
  if (model.showsNew(name)) return;
  await eventually(async () => {
    await model.call("update_args", { status: true });
    return model.showsNew(name);
  }, `${name} is offered`);
}

for (const agent of agents) {
  // As in the manual: Gemini CLI rejects the rows of server-postgres.
  const [query, ...databaseServer] = agent === geminiCli
    ? ["execute_sql", "npx", "-y", "@bytebase/dbhub", "--dsn"]
    : ["query", "npx", "-y", "@modelcontextprotocol/server-postgres"];

  test(`${agent.title}, with the manual's entry, can query right after the update`, options, async (t) => {
    const databaseUrl = `postgres://staging:${passwords.staging}@${await databaseAddress()}/staging`;
    let model;
    // superargs holds its reply only briefly, which an agent on a starved machine may miss.
    // Without the hold, those that need it miss every time.
    for (let run = 1; run <= 3; run++) {
      model = await converse(t, agent, entryOf(agent.title));
      await model.find("update_args");
      assert.ok(!model.offered(query));
      const reply = await model.update({ databaseUrl, ...agent.addedArguments });
      assert.match(reply, new RegExp(agent.keepsFirstList ? `Its tools are: ${query}\\..*call_tool` : `New tools: .*${query}`));
      if (model.showsNew(query)) break;
      t.diagnostic(`in run ${run}, the request with the reply had the old tools`);
    }
    assert.ok(model.showsNew(query));
    assert.match(await model.callNew(query, whereAmI), /rows of staging/);
    await model.end();
  });

  for (const era of agent.eras) {
    test(`${agent.title} in the ${era} era gets a link for <ask>, and never the secret`, options, async (t) => {
      const secret = "open sesame & 芝麻";
      const server = `tee ~/to-server.jsonl | SECRET={{secret}} node ${quoted("servers/vault.js")} ${hash("sha256", secret)}`;
      const model = await converse(t, agent, entryWith(agent, "--wait", "--era", era === "modern" ? era : "auto", "--stdio", server));

      // With no terminal, an agent turns the elicitation down, so the link comes in the reply.
      const reply = await model.call("update_args", { secret: "<ask>" });
      assert.doesNotMatch(reply, /input_required/, "an agent's complaint may quote the link too");
      const [link] = reply.match(/http:\/\/127\.0\.0\.1:\d+\/\w+/) ?? assert.fail(reply);
      const page = await fetch(link, { method: "POST", body: new URLSearchParams({ secret }) });
      assert.match(await page.text(), /Done/);

      assert.match(await model.call("update_args", { status: true }), /Set: secret\./);
      await untilOffered(model, "look");
      assert.match(await model.callNew("look"), /The vault is open\./);
      assert.doesNotMatch(model.received, /sesame/);
      assert.equal(readFileSync(join(model.home, "to-server.jsonl"), "utf8").includes(MODERN), era === "modern");
      await model.end();
    });
  }

  test(`${agent.title} switches between profiles, and gets no password`, options, async (t) => {
    const folder = newFolder();
    writeFileSync(join(folder, "staging"), passwords.staging);
    writeFileSync(join(folder, "production"), passwords.production);
    writeFileSync(join(folder, "profiles.toml"), `
      [staging]
      description = "A copy from last night"
      name = "staging"
      password = { file = "${folder}/staging" }

      [production]
      name = "production"
      password = { command = ["cat", "${folder}/production"] }`);
    const url = `postgres://{{name}}:{{password|url}}@${await databaseAddress()}/{{name}}`;
    const model = await converse(t, agent, entryWith(agent, "--profiles", join(folder, "profiles.toml"), "--", ...databaseServer, url));
    const tool = JSON.stringify(await model.find("update_args"));
    assert.match(tool, /"enum":\["staging","production"\]/);
    assert.match(tool, /A copy from last night/);

    for (const profile of ["staging", "production"]) {
      assert.match(await model.update({ profile }), new RegExp(`Profile: ${profile}\\.`));
      await untilOffered(model, query);
      assert.match(await model.callNew(query, whereAmI), new RegExp(`rows of ${profile}`));
    }
    assert.doesNotMatch(model.received, /horse-battery|Tr0ub4dor/);
    await model.end();
  });

  test(`${agent.title} reads a folder outside its project through server-filesystem`, options, async (t) => {
    const folder = newFolder("other notes");
    writeFileSync(join(folder, "note.txt"), "water the tomatoes");
    const model = await converse(t, agent, entryWith(agent, "--", "npx", "-y", "@modelcontextprotocol/server-filesystem", "{{folders...}}"));
    await model.update({ folders: [folder] });
    await untilOffered(model, "read_text_file");

    if (agent.hasRoots) { // the server asks for them once it runs, and drops its arguments for the answer
      await eventually(async () => (await model.callNew("list_allowed_directories")).includes(model.project), "the project is served");
    }
    assert.match(await model.callNew("read_text_file", { path: join(folder, "note.txt") }), /water the tomatoes/);
    await model.end();
  });
}

test("opencode passes on the manual's spelling of a placeholder named env", options, async (t) => {
  const [placeholder] = sectionOf("opencode").match(/\{\{ env:-staging ?\}\}/);
  const model = await converse(t, opencode, entryWith(opencode, "--", inInterop("bin/word"), placeholder));
  assert.match(await model.call("say", { to: "you" }), /^staging, you/);
  await model.end();
});

// These mostly wait, so the agents share the time.
describe("with a server that takes 15 s to fail without its argument", { concurrency: true }, () => {
  for (const agent of agents) {
    test(`${agent.title} gets update_args after one trial start`, options, async (t) => {
      const server = `echo started >> ~/starts && sleep 15 && exec ${quoted("bin/word")} {{word}}`;
      const model = await converse(t, agent, entryWith(agent, "--stdio", server));
      await model.find("update_args");
      assert.equal(readFileSync(join(model.home, "starts"), "utf8"), "started\n");
      await model.end();
    });
  }
});

describe("with a server that only SIGKILL ends", { concurrency: true }, () => {
  for (const agent of agents) {
    test(`${agent.title} leaves no process behind`, options, async (t) => {
      const model = await converse(t, agent, entryWith(agent, "--", "node", inInterop("servers/stubborn.js"), "{{word}}"));
      await model.update({ word: "hello" });
      const living = () => processesWithHome(model.home);
      assert.ok(living().some(({ command }) => /^\S*node .*stubborn\.js hello/.test(command)));
      await model.end();

      // The end of a process that is not our child raises no event.
      for (let tries = 0; tries < 200 && living().length > 0; tries++) await setTimeout(100);
      assert.deepEqual(living(), []);
    });
  }
});

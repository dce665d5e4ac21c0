import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { enter, linkIn, visit } from "./support/browser.js";
import { typescript1 } from "./support/clients.js";
import { assertNoTrace, inInterop, newFolder, recorded, script, superargs } from "./support/launch.js";
import { startPostgres } from "./support/postgres.js";

const postgres = await startPostgres();
postgres.sql("postgres", "CREATE ROLE reader LOGIN PASSWORD 'turnip' IN ROLE pg_read_all_data");
for (const [database, rows] of [["shop", "(1, 'kettle'), (2, '茶壶')"], ["depot", "(7, 'pallet')"]]) {
  postgres.sql("postgres", `CREATE DATABASE ${database}`);
  postgres.sql(database, `CREATE TABLE items (id int, name text); INSERT INTO items VALUES ${rows}`);
}

const launch = () => superargs("--stdio", "npx -y @modelcontextprotocol/server-postgres {{databaseUrl}}");
const urlOf = (database) => `postgres://reader:turnip@${postgres.address}/${database}`;
const sql = "SELECT current_database() AS db, id, name FROM items ORDER BY id";

test("server-postgres, through npx, returns the rows of one database and then of another", async (t) => {
  const client = await typescript1(t, launch());
  const rows = async () => {
    const rows = JSON.parse(await client.text("query", { sql }));
    t.diagnostic(JSON.stringify(rows));
    return rows;
  };
  assert.deepEqual(await client.toolNames(), ["update_args"]);
  assert.deepEqual(await client.sdk.listResources(), { resources: [] });
  assert.match(await client.failure("query", { sql }), /databaseUrl.*update_args/);

  await client.update({ databaseUrl: urlOf("shop") });
  assert.deepEqual(await client.toolNames(), ["query", "update_args"]);
  assert.deepEqual(await rows(), [{ db: "shop", id: 1, name: "kettle" }, { db: "shop", id: 2, name: "茶壶" }]);
  const { resources } = await client.sdk.listResources();
  assert.deepEqual(resources.map((resource) => resource.name), ['"items" database schema']);
  assert.deepEqual(await client.sdk.listPrompts(), { prompts: [] }, "announced by superargs, lacked by the server");

  await client.update({ databaseUrl: urlOf("depot") });
  assert.deepEqual(await rows(), [{ db: "depot", id: 7, name: "pallet" }]);
  assert.doesNotMatch(client.stderr, /turnip/);
});

test("server-postgres answers a query sent before an update from the old database, and one sent after from the new", async (t) => {
  const client = await typescript1(t, launch());
  await client.update({ databaseUrl: urlOf("shop") });
  const database = async () => JSON.parse(await client.text("query", { sql: "SELECT current_database() AS db FROM pg_sleep(1)" }))[0].db;

  const [before, , after] = await Promise.all([database(), client.update({ databaseUrl: urlOf("depot") }), database()]);
  assert.deepEqual([before, after], ["shop", "depot"]);
});

const password = "p@ss/w#rd $&'";
postgres.sql("postgres", `CREATE ROLE clerk LOGIN PASSWORD $quoted$${password}$quoted$ IN ROLE pg_read_all_data`);

// Allows any escape in place of each character that is not a letter.
const anySpelling = /p.{1,8}ss.{1,8}w.{1,8}rd/i;

for (const [place, url] of [
  ["a URL's password", `postgres://clerk:{{password|url}}@${postgres.address}/shop`],
  ["a URL's parameter", `postgres://clerk@${postgres.address}/shop?password={{password|url}}`], // which npm's log would not mask
]) {
  test(`a password typed into the page logs in as ${place}, and is then in no message, log or file`, async (t) => {
    const launch = recorded(superargs("--stdio", `npx -y @modelcontextprotocol/server-postgres '${url}'`));
    const client = await typescript1(t, launch);
    const typeIn = async (text) => {
      const page = await visit(t, linkIn(await client.text("update_args", { password: "<ask>" })));
      assert.equal(await enter(page, "password", text), "Done");
    };

    // This server starts with any password, and logs in at the first query.
    await typeIn(password + "?");
    await assert.rejects(client.call("query", { sql }), /authentication failed/);
    await typeIn(password);
    assert.deepEqual(JSON.parse(await client.text("query", { sql: "SELECT current_user AS who, name FROM items WHERE id = 1" })), [{ who: "clerk", name: "kettle" }]);

    assert.match(encodeURIComponent(password), anySpelling);
    await assertNoTrace(client, launch, anySpelling);
  });
}

test("dbhub with a wrong password says why it failed, and the password is in no message, log or file", async (t) => {
  const dsn = `DSN=postgres://clerk:{{password|url}}@${postgres.address}/shop`;
  const launch = { ...recorded(superargs("--", dsn, inInterop("node_modules/.bin/dbhub"), "--transport", "stdio")), cwd: newFolder() };
  const client = await typescript1(t, launch, { linkAnswer: "decline" });
  const page = await visit(t, linkIn(await client.text("update_args", { password: "<ask>" })));
  const cause = /password authentication failed for user "clerk"/;

  assert.equal(await enter(page, "password", password + "?"), "That did not work");
  assert.match(await page.getByRole("alert").innerText(), cause);
  assert.doesNotMatch(await page.getByRole("alert").innerText(), anySpelling);
  assert.match(await client.text("update_args", { status: true }), cause);
  assert.equal(await enter(page, "password", password), "Done");
  assert.match(await client.text("execute_sql", { sql }), /kettle/);
  await assertNoTrace(client, launch, anySpelling);
});

test("dbhub's cause, without stack frames, is in the reply to an update with a wrong password in a URL", async (t) => {
  const launch = superargs("--", inInterop("node_modules/.bin/dbhub"), "--transport", "stdio", "--dsn", "{{dsn}}");
  const client = await typescript1(t, { ...launch, cwd: newFolder() });
  const reply = await client.failure("update_args", { dsn: `postgres://clerk:${encodeURIComponent(password)}x@${postgres.address}/shop` });
  t.diagnostic(reply);
  assert.match(reply, /password authentication failed for user "clerk"/);
  assert.doesNotMatch(reply, /^\s+at /m);
  await client.close();
  assert.doesNotMatch(reply + client.stderr, anySpelling);
});

test("a script with --fail prints rows, and fails loudly on a wrong password", () => {
  const run = (databaseUrl, ...flags) => {
    const { command, args, ...options } = superargs(...flags, ...launch().args);
    const pipeline = `"$@" | jq -r 'select(.id == 2).result.content[0].text'`;
    const input = script(["update_args", { databaseUrl }], ["query", { sql }]);
    return spawnSync("bash", ["-o", "pipefail", "-c", pipeline, "bash", command, ...args], { ...options, input, encoding: "utf8" });
  };
  const right = run(urlOf("depot"), "--fail");
  assert.equal(right.status, 0, right.stderr);
  assert.deepEqual(JSON.parse(right.stdout), [{ db: "depot", id: 7, name: "pallet" }]);

  const wrongUrl = urlOf("depot").replace("turnip", "parsnip");
  assert.equal(run(wrongUrl).status, 0, "the server's own error counts only with --fail");
  const wrong = run(wrongUrl, "--fail");
  assert.equal(wrong.status, 1);
  assert.doesNotMatch(wrong.stdout + wrong.stderr, /parsnip/);
  assert.match(wrong.stderr, /password authentication failed/, "jq drops the error, so only stderr can tell the cause");
});

// PostgreSQL quotes the first 63 bytes of a name.
test("an error that quotes an unset argument's filler shows {{name}}, and says what to set", async (t) => {
  const launch = superargs("--", "PGDATABASE={{db}}", "npx", "-y", "@modelcontextprotocol/server-postgres", urlOf(""));
  const client = await typescript1(t, launch);
  await assert.rejects(client.call("query", { sql }), /database "\{\{db\}\}" does not exist.*without a value for db.*update_args/s);
});

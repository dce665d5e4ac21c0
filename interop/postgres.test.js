import assert from "node:assert/strict";
import { test } from "node:test";
import { typescript1 } from "./support/clients.js";
import { superargs } from "./support/launch.js";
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

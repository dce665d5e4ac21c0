import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { enter, linkIn, visit } from "./support/browser.js";
import { typescript1 } from "./support/clients.js";
import { assertNoTrace, newFolder, recorded, superargs } from "./support/launch.js";
import { startPostgres } from "./support/postgres.js";

const customers = {
  bakery: { password: "Quince@41/jam", item: "rye loaf" },
  florist: { password: "Medlar#52 $&'", item: "tulip" },
  garage: { password: "Damson:63%41?", item: "轮胎" },
};
const anyPassword = /Quince|Medlar|Damson/;

const postgres = await startPostgres();
for (const [name, { password, item }] of Object.entries(customers)) {
  postgres.sql("postgres", `CREATE ROLE ${name} LOGIN PASSWORD $quoted$${password}$quoted$`);
  postgres.sql("postgres", `CREATE DATABASE ${name}`);
  postgres.sql(name, `CREATE TABLE items AS SELECT '${item}' AS item; GRANT SELECT ON items TO ${name}`);
}

const folder = newFolder();
const file = join(folder, "customers.toml");
writeFileSync(join(folder, "bakery.txt"), customers.bakery.password + "\n");
writeFileSync(file, `
[bakery]
description = "The bakery's orders"
db = "bakery"
password = { command = ["cat", '${join(folder, "bakery.txt")}'] }

[florist]
db = "florist"
password = { env = "FLORIST_LOGIN" }

[garage]
db = "garage"
password = "<ask>"
`);

function withProfiles(flags = [], FLORIST_LOGIN = customers.florist.password) {
  const url = `postgres://{{db}}:{{password|url}}@${postgres.address}/{{db}}`;
  const launch = superargs("--profiles", file, ...flags, "--", "npx", "-y", "@modelcontextprotocol/server-postgres", url);
  return { ...launch, env: { ...launch.env, FLORIST_LOGIN } };
}

async function assertOn(t, client, name) {
  const rows = JSON.parse(await client.text("query", { sql: "SELECT current_database() AS db, current_user AS who, item FROM items" }));
  t.diagnostic(JSON.stringify(rows));
  assert.deepEqual(rows, [{ db: name, who: name, item: customers[name].item }]);
}

test("a client goes through three databases and back, types one password once, and none is in a message, log or file", async (t) => {
  const launch = recorded(withProfiles());
  const client = await typescript1(t, launch, { linkAnswer: "accept" });
  const { tools } = await client.list();
  assert.deepEqual(tools.at(-1).inputSchema.properties.profile.enum, Object.keys(customers));

  const switchTo = async (profile) => {
    const reply = await client.update({ profile });
    t.diagnostic(reply);
    assert.match(reply.split("\n").at(-1), new RegExp(profile));
    await assertOn(t, client, profile);
  };
  await switchTo("bakery");
  await switchTo("florist");
  const user = client.next("link").then(async (link) => assert.equal(await enter(await visit(t, link), "password", customers.garage.password), "Done"));
  await Promise.all([switchTo("garage"), user]);
  for (const profile of ["florist", "bakery", "garage"]) await switchTo(profile);

  assert.match(await client.text("update_args", { status: true }), /garage/);
  await assertNoTrace(client, launch, anyPassword);
});

test("--profile starts on one, whose password the model can't send elsewhere", async (t) => {
  const client = await typescript1(t, withProfiles(["--profile", "bakery"]));
  assert.match(client.sdk.getInstructions(), /bakery/);
  await assertOn(t, client, "bakery");

  assert.match(await client.failure("update_args", { db: "florist" }), /refused.*profile/);
  assert.match(await client.failure("query", { sql: "SELECT 1" }), /paused/);
  await client.update({ profile: "florist" });
  await assertOn(t, client, "florist");
});

test("giving up a profile's page leaves the client on the profile before it", async (t) => {
  const client = await typescript1(t, withProfiles(["--profile", "bakery"]));
  await visit(t, linkIn(await client.text("update_args", { profile: "garage" })));
  assert.match(await client.text("update_args", {}), /bakery/);
  await assertOn(t, client, "bakery");
});

test("--check --profile logs in, and fails on a wrong password", () => {
  const check = (password) => {
    const { command, args, ...options } = withProfiles(["--check", "--profile", "florist"], password);
    const { status, stdout, stderr } = spawnSync(command, args, { ...options, encoding: "utf8" });
    assert.doesNotMatch(stdout + stderr, anyPassword);
    return { status, stdout };
  };
  const right = check(customers.florist.password);
  assert.equal(right.status, 0, right.stdout);
  assert.match(right.stdout, /Tools: query/);
  assert.ok(right.stdout.includes(JSON.stringify(`--profiles=${file}`)), right.stdout);

  const wrong = check(customers.garage.password);
  assert.equal(wrong.status, 1, wrong.stdout);
  assert.match(wrong.stdout, /password authentication failed/);
});

// server-everything's get-env returns the server's whole environment.
import assert from "node:assert/strict";
import { test } from "node:test";
import { enter, linkIn, visit } from "./support/browser.js";
import { typescript1 } from "./support/clients.js";
import { assertNoTrace, recorded, superargs } from "./support/launch.js";

const everything = ["npx", "-y", "@modelcontextprotocol/server-everything"];
const token = 'Zk39xQ7w/"Lm42Rt8v\\$'; // with characters that JSON in a string escapes twice
const anyPart = /Zk39xQ7w|Lm42Rt8v/;
const environment = async (client) => JSON.parse(await client.text("get-env"));

test("a typed token is in no message, log or file", async (t) => {
  const launch = recorded(superargs("--", "LOGIN={{login}}", ...everything));
  const client = await typescript1(t, launch);
  const page = await visit(t, linkIn(await client.text("update_args", { login: "<ask>" })));
  assert.equal(await enter(page, "login", token), "Done");
  assert.equal((await environment(client)).LOGIN, "{{login}}");
  await assertNoTrace(client, launch, anyPart);
});

for (const [title, flags, variable, name] of [
  ["its placeholder's name", [], "LOGIN", "githubToken"],
  ["its variable's name", [], "API_KEY", "login"],
  ["--secret", ["--secret", "login"], "LOGIN", "login"],
]) {
  test(`a token that the host program set, a secret by ${title}, does not come back`, async (t) => {
    const client = await typescript1(t, superargs(...flags, "--", `${variable}={{${name}}}`, "REGION={{region}}", ...everything));
    const reply = await client.update({ [name]: token, region: "north-atlantic-1" });
    const seen = await environment(client);
    assert.deepEqual([seen[variable], seen.REGION], [`{{${name}}}`, "north-atlantic-1"]);
    await client.close();
    assert.doesNotMatch(reply + JSON.stringify(seen) + client.stderr, anyPart);
  });
}

test("placeholders in the env block are filled, apart from those of --literal-env", async (t) => {
  const launch = superargs("--literal-env", "GREETING", "--", ...everything);
  Object.assign(launch.env, { SITE: "site/{{page|url}}", NOTES_TOKEN: "Bearer {{token}}", GREETING: "Hello, {{user}}" });
  const client = await typescript1(t, launch);
  const { tools } = await client.list();
  assert.deepEqual(Object.keys(tools.at(-1).inputSchema.properties).sort(), ["page", "status", "token"]);

  await client.update({ page: "a b", token: "short" }); // too short to be masked, so its arrival shows
  const { SITE, NOTES_TOKEN, GREETING } = await environment(client);
  assert.deepEqual([SITE, NOTES_TOKEN, GREETING], ["site/a%20b", "Bearer short", "Hello, {{user}}"]);
});

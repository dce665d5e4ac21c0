import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { typescript1 } from "./support/clients.js";
import { inInterop, newFolder, superargs } from "./support/launch.js";

// Its tools would reach GitHub, so none is called.
test("server-github lists its tools before and after the token is set", async (t) => {
  const client = await typescript1(t, superargs("--stdio", "GITHUB_PERSONAL_ACCESS_TOKEN={{githubToken}} npx -y @modelcontextprotocol/server-github"));
  const before = await client.list();
  assert.ok(before.tools.some((tool) => tool.name === "search_repositories"));
  assert.equal(before.tools.at(-1).name, "update_args");
  assert.deepEqual(Object.keys(before.tools.at(-1).inputSchema.properties), ["githubToken", "status"]);

  assert.doesNotMatch(await client.update({ githubToken: "not-a-token" }), /not-a-token/);
  assert.deepEqual(await client.list(), before);
  assert.doesNotMatch(client.stderr, /not-a-token/);
});

test("mcp-server-sqlite makes no file while unset, and then writes to the chosen one", async (t) => {
  // Version 0.0.2 accepts --db but obeys only the variable.
  const command = ["SQLITE_DB_PATH={{dbPath}}", inInterop("node_modules/.bin/mcp-server-sqlite"), "--db", "{{dbPath}}"];
  const launch = { ...superargs("--", ...command), cwd: newFolder() };
  const client = await typescript1(t, launch);
  const error = await client.failure("execute", { sql: "CREATE TABLE lost (name TEXT)" });
  assert.match(error, /unable to open database file.*without a value for dbPath.*update_args/s);
  assert.doesNotMatch(error, /_unset/);
  assert.deepEqual([...readdirSync(launch.cwd), ...readdirSync(launch.env.HOME)], []);

  for (const [dbPath, name] of [["first one.db", "wren"], ["~/second.db", "heron"]]) {
    await client.update({ dbPath });
    await client.text("execute", { sql: "CREATE TABLE birds (name TEXT)" });
    await client.text("execute", { sql: `INSERT INTO birds VALUES ('${name}')` });
  }
  await client.close();

  const birdsIn = (...path) => new DatabaseSync(join(...path), { readOnly: true }).prepare("SELECT name FROM birds").all().map((row) => row.name);
  assert.deepEqual(birdsIn(launch.cwd, "first one.db"), ["wren"]);
  assert.deepEqual(birdsIn(launch.env.HOME, "second.db"), ["heron"]);
});

const filesystem = "npx -y @modelcontextprotocol/server-filesystem";

function folderWithNote(name) {
  const folder = newFolder(name);
  writeFileSync(join(folder, "note.txt"), `in ${name}`);
  return folder;
}

for (const [form, args] of Object.entries({
  "words": ["--", ...filesystem.split(" "), "{{dir}}"],
  "a plain command": ["--stdio", `${filesystem} {{dir}}`],
  "shell text": ["--stdio", `cd . && ${filesystem} "{{dir}}"`],
  "a nested shell": ["--stdio", `sh -c '${filesystem} {{dir}}'`],
})) {
  test(`server-filesystem, given as ${form}, exposes nothing while unset and then a folder with an awkward name`, async (t) => {
    const client = await typescript1(t, superargs(...args));
    assert.deepEqual(await client.toolNames(), ["update_args"]);
    assert.match(await client.failure("read_text_file", { path: inInterop("package.json") }), /unset: dir/);

    const name = `O'Brien's "$HOME" 文件`;
    const dir = folderWithNote(name);
    await client.update({ dir });
    assert.equal(await client.text("list_allowed_directories"), `Allowed directories:\n${dir}`);
    assert.equal(await client.text("read_text_file", { path: join(dir, "note.txt") }), `in ${name}`);
    assert.match(await client.failure("read_text_file", { path: inInterop("package.json") }), /Access denied/);
  });
}

test("server-filesystem takes two folders through a list, and loses the one that an update leaves out", async (t) => {
  const client = await typescript1(t, superargs("--stdio", `${filesystem} {{dirs...}}`));
  assert.deepEqual(await client.toolNames(), ["update_args"]);
  const dirs = [folderWithNote("one two"), folderWithNote("three")];
  const [first, second] = dirs.map((dir) => ({ path: join(dir, "note.txt") }));

  await client.update({ dirs });
  assert.equal(await client.text("read_text_file", first), "in one two");
  assert.equal(await client.text("read_text_file", second), "in three");

  await client.update({ dirs: dirs.slice(1) });
  assert.match(await client.failure("read_text_file", first), /Access denied/);
  assert.equal(await client.text("read_text_file", second), "in three");
});

test("server-filesystem, which prefers a client's roots to its arguments, serves the chosen folder and then those roots", async (t) => {
  const [project, first, second] = ["project", "one two", "文件 #3"].map(folderWithNote);
  const prepare = (sdk) => sdk.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(project).href }] }));
  const client = await typescript1(t, superargs("--stdio", `${filesystem} {{dirs...}}`), { capabilities: { roots: {} }, prepare });

  for (const dir of [first, second]) {
    await client.update({ dirs: [dir] });
    // The server asks for roots in the background, and sends no notice when it has taken them.
    let allowed;
    for (let tries = 0; tries < 1000 && !allowed?.includes(project); tries++) allowed = await client.text("list_allowed_directories");
    assert.equal(allowed, `Allowed directories:\n${dir}\n${project}`);
  }
  assert.equal(await client.text("read_text_file", { path: join(second, "note.txt") }), "in 文件 #3");
  assert.match(await client.failure("read_text_file", { path: join(first, "note.txt") }), /Access denied/);
});

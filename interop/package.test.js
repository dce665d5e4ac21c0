// The npm package, as npm/pack writes it: from an empty folder, with no Go on PATH and npm offline.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { constants, copyFileSync, createReadStream, existsSync, mkdirSync, readFileSync, readlinkSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join, relative } from "node:path";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { textOf, typescript1 } from "./support/clients.js";
import { inInterop, newFolder } from "./support/launch.js";
import { startPostgres } from "./support/postgres.js";

const output = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();
const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)).filter(existsSync);

const tarball = join(newFolder("shared tools"), "superargs.tgz");
copyFileSync(output(inInterop("../npm/pack")), tarball);
const spec = `file:${tarball}`;

// npx reads a whole tarball at each start, so tests of what happens after that use a folder.
const unpacked = newFolder();
output("tar", "-xzf", tarball, "-C", unpacked, "--strip-components=1");
const manifest = JSON.parse(readFileSync(join(unpacked, "package.json")));

const postgres = await startPostgres();
postgres.sql("postgres", "CREATE ROLE reader LOGIN PASSWORD 'turnip'; CREATE TABLE items AS SELECT 'kettle' AS name; GRANT SELECT ON items TO reader");
const databaseUrl = `postgres://reader:turnip@${postgres.address}/postgres`;
const sql = "SELECT name FROM items";
const postgresLine = "npx -y @modelcontextprotocol/server-postgres {{databaseUrl}}";

// Offline, an inner npx finds the pinned servers in a folder above the empty one.
const project = newFolder("project");
symlinkSync(inInterop("node_modules"), join(project, "node_modules"));
const inProject = join(project, "empty");
mkdirSync(inProject);

// A server that tells how it was started. It outlives its input, so only superargs ends it.
const witness = join(newFolder(), "witness.cjs");
writeFileSync(witness, `
  require("node:readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const text = JSON.stringify({ args: process.argv.slice(2), env: process.env, pid: process.pid, parent: process.ppid });
    const result = {
      "initialize": { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "witness", version: "1" } },
      "tools/list": { tools: [] },
      "tools/call": { content: [{ type: "text", text }] },
    }[method];
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
  });
  setInterval(() => {}, 1000);
`);
const testimony = async (client) => JSON.parse(await client.text("tell"));

async function argumentNames(client) {
  const { tools } = await client.list();
  return Object.keys(tools.find((tool) => tool.name === "update_args").inputSchema.properties).filter((name) => name !== "status");
}

const withEnv = (launch, more) => ({ ...launch, env: { ...launch.env, ...more } });

/** Runs to the end without blocking, since a registry may be served from here. */
function run({ command, args, cwd, env }) {
  return new Promise((resolve) => {
    const child = execFile(command, args, { cwd, env }, (error, stdout, stderr) => resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }));
    child.stdin.end();
  });
}

async function stdoutOf(launch) {
  const { status, stdout, stderr } = await run(launch);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

const entryOf = async (launch) => JSON.parse((await stdoutOf(launch)).match(/^\{.*^\}/ms)[0]).mcpServers["my-server"];

/** Starts superargs around the witness, with no client that would close its input. */
async function startWitness(t, { command, args, cwd, env }) {
  const input = spawn("cat", { stdio: ["pipe", "pipe", "ignore"] }); // Node closes a child's own stdin when the child exits
  const launcher = spawn(command, [...args, "--", "node", witness], { cwd, env, stdio: [input.stdout, "pipe", "pipe"] });
  input.stdout.destroy();
  t.after(() => input.stdin.end());
  const ask = async (id, method, params) => {
    input.stdin.write(JSON.stringify({ jsonrpc: "2.0", id, method, params }) + "\n");
    return JSON.parse(await once(launcher.stdout, "data")).result;
  };
  await ask(1, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } });
  input.stdin.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
  const { pid, parent } = JSON.parse(textOf(await ask(2, "tools/call", { name: "tell" })));
  return { launcher, input: input.stdin, server: pid, binary: parent };
}

/** Polls, since the end of a process that is not our child raises no event. */
async function assertEnded(...pids) {
  const living = () => output("ps", "-A", "-o", "pid=,stat=").split("\n").filter((row) => pids.includes(parseInt(row)) && !row.includes("Z"));
  for (let tries = 0; tries < 200 && living().length > 0; tries++) await setTimeout(100);
  const survivors = living();
  for (const row of survivors) process.kill(parseInt(row), "SIGKILL");
  assert.deepEqual(survivors, []);
}

/** Serves the package on loopback, as a team's registry would. */
async function startRegistry(t) {
  const server = createServer((request, response) => {
    if (request.url.endsWith(".tgz")) return createReadStream(tarball).pipe(response);
    const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${url}superargs.tgz` } } };
    response.end(JSON.stringify({ name: manifest.name, "dist-tags": { latest: manifest.version }, versions }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  t.after(() => server.close());
  return url;
}

test("the package has no script and no dependency, and can't be published by accident", () => {
  assert.deepEqual(Object.keys(manifest).filter((key) => /scripts|dependencies/i.test(key)), []);
  assert.equal(manifest.private, true);
});

// Each Node on PATH with its own npm: the launcher replaces itself from 22.15 on, and stays as a parent before.
const nodes = new Set(onPath("node").map((node) => realpathSync(node)).filter((node) => existsSync(join(dirname(node), "npx"))));

for (const node of nodes) {
  const bin = newFolder("bin");
  symlinkSync(node, join(bin, "node"));
  symlinkSync(join(dirname(node), "npx"), join(bin, "npx"));
  symlinkSync(onPath("sh")[0], join(bin, "sh"));
  const env = { PATH: bin, HOME: newFolder("home"), npm_config_offline: "true", npm_config_update_notifier: "false" };
  const npx = (...args) => ({ command: join(bin, "npx"), args, cwd: newFolder(), env });
  const superargs = (...args) => npx("-y", spec, ...args);
  const fromFolder = (...args) => npx("-y", `file:${unpacked}`, ...args);
  const installed = (...args) => ({ ...npx(...args), command: join(unpacked, manifest.bin.superargs) });
  const replacesItself = output(node, "-p", "'execve' in process") === "true";

  describe(`npm package, Node ${output(node, "--version")}`, () => {
    for (const args of [["--stdio", postgresLine], ["--", ...postgresLine.split(" ")]]) {
      test(`serves rows from PostgreSQL, with the command after ${args[0]}`, async (t) => {
        const client = await typescript1(t, { ...superargs(...args), cwd: inProject });
        assert.deepEqual(await argumentNames(client), ["databaseUrl"]);
        await client.update({ databaseUrl });
        assert.deepEqual(JSON.parse(await client.text("query", { sql })), [{ name: "kettle" }]);
      });
    }

    // Its tools would reach GitHub, so none is called.
    test("lists server-github's tools with a token in a variable", async (t) => {
      const line = "GITHUB_PERSONAL_ACCESS_TOKEN={{githubToken}} npx -y @modelcontextprotocol/server-github";
      const client = await typescript1(t, { ...superargs("--stdio", line), cwd: inProject });
      assert.deepEqual(await argumentNames(client), ["githubToken"]);
      assert.doesNotMatch(await client.update({ githubToken: "not-a-token" }), /not-a-token/);
      assert.ok((await client.toolNames()).includes("search_repositories"));
    });

    test("runs under the Inspector's CLI", async () => {
      const call = async (line, tool, argument) => {
        const { command, args } = superargs("--stdio", line);
        const config = join(newFolder(), "servers.json");
        writeFileSync(config, JSON.stringify({ mcpServers: { postgres: { command, args, env } } }));
        const options = ["--cli", "--config", config, "--server", "postgres", "--method", "tools/call", "--tool-name", tool, "--tool-arg", argument];
        const inspector = { command: process.execPath, args: [inInterop("node_modules/.bin/mcp-inspector"), ...options], cwd: inProject, env };
        return textOf(JSON.parse(await stdoutOf(inspector)));
      };
      assert.match(await call(postgresLine, "update_args", `databaseUrl=${databaseUrl}`), /^Updated successfully\./);
      // Each operation has a superargs of its own, so a query needs a default.
      const rows = await call(postgresLine.replace("}}", `:-${databaseUrl}}}`), "query", `sql=${sql}`);
      assert.deepEqual(JSON.parse(rows), [{ name: "kettle" }]);
    });

    for (const shell of ["bash", "dash"]) {
      test(`every form of placeholder gets through npm's ${shell}`, async (t) => {
        const words = ["{{name}}", "{{list...}}", "{{a:-b}}", "{{c|url}}", "--d={{d:-1..3}}", "{{e:-x, y}}"];
        const client = await typescript1(t, withEnv(fromFolder("--", "node", witness, ...words), { npm_config_script_shell: onPath(shell)[0] }));
        assert.deepEqual(await argumentNames(client), ["name", "list", "a", "c", "d", "e"]);
        await client.update({ name: "n", list: ["1", "2"], c: "p/q" });
        assert.deepEqual((await testimony(client)).args, ["n", "1", "2", "b", "p%2Fq", "--d=1..3", "x, y"]);
      });
    }

    for (const [form, args] of Object.entries({
      "npx PACKAGE": ["-y", spec, "--", "node", witness, "{{a:-b}}"],
      "npx --package": ["-y", "--package", unpacked, "superargs", "--", "node", witness, "{{a:-b}}"],
      "npx --call": ["-y", "--package", unpacked, "--call", `superargs -- node ${witness} {{a:-b}}`],
    })) {
      test(`under ${form}, the server gets the client's environment`, async (t) => {
        const launch = withEnv(npx(...args), { EDITOR: "ed", npm_config_fund: "false" });
        const direct = await testimony(await typescript1(t, { ...launch, command: node, args: [witness] }));
        const client = await typescript1(t, launch);
        assert.deepEqual(await argumentNames(client), ["a"]);
        // Apart from what sh adds, and the settings that npm copies from its files.
        const fromFiles = /^npm_config_(cafile|registry|(https_)?proxy)$/;
        const relevant = ({ env }) => Object.entries(env).filter(([name]) => !/^(PWD|SHLVL|_)$/.test(name) && !fromFiles.test(name)).sort();
        assert.deepEqual(relevant(await testimony(client)), relevant(direct));
      });
    }

    test("a project's programs are found, but hide none of the client's", async (t) => {
      const client = await typescript1(t, { ...fromFolder("--", "node", witness), cwd: inProject });
      assert.equal((await testimony(client)).env.PATH, [bin, join(project, "node_modules/.bin")].join(delimiter));
    });

    test("log settings in .npmrc don't put a value into the inner npx's log", async (t) => {
      const cwd = newFolder();
      const logs = newFolder("logs");
      writeFileSync(join(cwd, ".npmrc"), `logs-dir=${logs}\n`);
      symlinkSync(inInterop("node_modules"), join(cwd, "node_modules"));
      const client = await typescript1(t, { ...fromFolder("--stdio", postgresLine), cwd });
      await client.update({ databaseUrl: `postgres://reader@${postgres.address}/postgres?password=turnip` });
      const logged = output("sh", "-c", 'cat "$0"/*', logs);
      assert.match(logged, /server-postgres/);
      assert.doesNotMatch(logged, /turnip/);
    });

    test("the binary has the client's own descriptors, and they block", { skip: process.platform !== "linux" }, async (t) => {
      const { launcher, binary } = await startWitness(t, superargs());
      for (const fd of [0, 1, 2]) assert.equal(readlinkSync(`/proc/${binary}/fd/${fd}`), readlinkSync(`/proc/${launcher.pid}/fd/${fd}`));
      for (const fd of [0, 1]) {
        const flags = parseInt(readFileSync(`/proc/${binary}/fdinfo/${fd}`, "utf8").match(/^flags:\s*(\d+)/m)[1], 8);
        assert.equal(flags & constants.O_NONBLOCK, 0, `descriptor ${fd}`);
      }
    });

    test("exit codes pass through npx", async () => {
      assert.equal((await run(fromFolder("--version"))).status, 0);
      assert.equal((await run(fromFolder("--check", "--", "no-such-server"))).status, 1);
      const { status, stdout, stderr } = await run(fromFolder("--no-such-flag"));
      assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
      assert.match(stderr, /^superargs: .*--no-such-flag/);
    });

    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
      test(`${signal} to the launcher stops the server first, and ends it as it ends the binary`, async (t) => {
        const end = async (launch) => {
          const { launcher, server } = await startWitness(t, launch);
          launcher.kill(signal);
          const ending = await once(launcher, "exit");
          assert.throws(() => process.kill(server, 0), { code: "ESRCH" });
          return ending;
        };
        const bare = { ...installed(), command: join(unpacked, "bin", output("go", "env", "GOOS", "GOARCH").replace("\n", "_"), "superargs") };
        const [launched, direct] = await Promise.all([end(installed()), end(bare)]);
        assert.deepEqual(launched, direct);
      });
    }

    test(`the launcher ${replacesItself ? "becomes the binary" : "stays as the binary's parent"}, and dies of the same signal`, async (t) => {
      const { launcher, binary, server } = await startWitness(t, installed());
      assert.equal(binary === launcher.pid, replacesItself);
      process.kill(binary, "SIGKILL");
      assert.deepEqual(await once(launcher, "exit"), [null, "SIGKILL"]);
      await assertEnded(server);
    });

    for (const signal of ["SIGKILL", "SIGTERM"]) {
      test(`nothing is left after ${signal} to npx and the end of input`, async (t) => {
        const { launcher, input, binary, server } = await startWitness(t, fromFolder());
        const chain = [server, binary];
        while (chain.at(-1) !== launcher.pid) chain.push(Number(output("ps", "-o", "ppid=", "-p", `${chain.at(-1)}`)));
        launcher.kill(signal);
        await once(launcher, "exit");
        input.end();
        await assertEnded(...chain);
      });
    }

    test("--check's entry works from another folder, after npx's cache is emptied", async (t) => {
      const HOME = newFolder("home");
      const cwd = dirname(witness);
      const check = npx("-y", `file:${relative(cwd, tarball)}`, "--check", "--", "node", "witness.cjs", "{{a:-b}}");
      const entry = await entryOf({ ...withEnv(check, { HOME }), cwd });
      const { command, args } = superargs("--", "node", witness, "{{a:-b}}");
      assert.deepEqual(entry, { command, args, env: { PATH: bin } });

      rmSync(join(HOME, ".npm"), { recursive: true });
      const client = await typescript1(t, { ...entry, cwd: "/", env: { ...env, HOME, ...entry.env } });
      assert.deepEqual((await testimony(client)).args, ["b"]);
    });

    test("--check's entry names the registry or URL that the package came from", async (t) => {
      const registry = await startRegistry(t);
      const online = { npm_config_offline: "false", npm_config_audit: "false" };
      const entryArgs = async (...source) => (await entryOf(withEnv(npx("-y", ...source, "--check", "--", "node", witness), online))).args.slice(1, -3);
      const [flag, byName, byUrl] = [`--registry=${registry}`, `superargs@${manifest.version}`, `${registry}superargs.tgz`];
      assert.deepEqual(await entryArgs(flag, byName), [flag, byName]);
      assert.deepEqual(await entryArgs(flag, byUrl), [byUrl]);
    });

    test("--check's entry names the binary of an installed package", async () => {
      const { command, args } = await entryOf(installed("--check", "--", "node", witness));
      assert.match(relative(unpacked, command), /^bin\/\w+\/superargs$/);
      assert.deepEqual(args, ["--", "node", witness]);
    });

    test("a platform without a binary is named", async () => {
      const preload = join(newFolder(), "platform.cjs");
      writeFileSync(preload, 'Object.defineProperty(process, "arch", { value: "riscv64" });');
      const { status, stderr } = await run(withEnv(installed("--version"), { NODE_OPTIONS: `--require=${preload}` }));
      assert.equal(status, 1);
      assert.match(stderr, /^superargs: .*_riscv64/);
    });
  });
}

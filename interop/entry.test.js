import assert from "node:assert/strict";
import { generateKeyPairSync, hash } from "node:crypto";
import { test } from "node:test";
import { cancel, enter, fieldOf, linkIn, submit, visit } from "./support/browser.js";
import { go, LEGACY, MODERN, python, typescript1, typescript2 } from "./support/clients.js";
import { inInterop, newFolder, superargs } from "./support/launch.js";

const SUCCESS = "Done";
const FAILURE = "That did not work";
const CLOSED = "Nothing more to do here";
const secret = "s3same & 芝麻=+%41";
const ask = { secret: "<ask>" };

function vault(key, ...flags) {
  return superargs(...flags, "--", "SECRET={{secret}}", "node", inInterop("servers/vault.js"), hash("sha256", key), "--room={{room:-hall}}");
}

/** Opens the page as the user of a client without elicitation does. */
async function openByLink(t, { launch = vault(secret), values = ask, ...browserOptions } = {}) {
  const client = await typescript1(t, launch);
  const page = await visit(t, linkIn(await client.text("update_args", values)), browserOptions);
  return { client, page };
}

async function failOnceAndSucceed(page) {
  assert.equal(await enter(page, "secret", "a wrong guess"), FAILURE);
  assert.match(await page.getByRole("alert").innerText(), /wrong secret:.*\{\{secret\}\}/);
  assert.doesNotMatch(await page.content(), /a wrong guess/);
  assert.equal(await enter(page, "secret", secret), SUCCESS);
  assert.doesNotMatch(await page.content(), /s3same/);
}

async function assertOpen(client) {
  assert.equal(await client.text("look"), "The vault is open.");
  assert.doesNotMatch(client.stderr, /s3same|a wrong guess/);
}

for (const [title, connect, version] of [
  ["TypeScript SDK 1", typescript1, LEGACY],
  ["TypeScript SDK 2", typescript2("legacy"), LEGACY],
  ["TypeScript SDK 2", typescript2("auto"), MODERN],
  ["Go SDK", go, LEGACY],
  ["Go SDK", go, MODERN],
  ["Python SDK", python, LEGACY],
]) {
  test(`${title} in ${version} opens the page by elicitation, and the call ends with the outcome`, async (t) => {
    const client = await connect(t, vault(secret, "--era", version === MODERN ? "modern" : "auto"), { linkAnswer: "accept" });
    assert.equal(client.version, version);
    assert.deepEqual(await client.toolNames(), ["update_args"]);

    const user = client.next("link").then(async (link) => failOnceAndSucceed(await visit(t, link)));
    const [reply] = await Promise.all([client.update(ask), user]);
    assert.doesNotMatch(reply, /s3same/);
    assert.deepEqual(await client.toolNames(), ["look", "update_args"]);
    await assertOpen(client);
  });
}

for (const [version, connect] of [[LEGACY, typescript1], [MODERN, typescript2({ pin: MODERN })]]) {
  for (const [title, linkAnswer] of [["has no elicitation", undefined], ["declines the elicitation", "decline"]]) {
    test(`a client in ${version} that ${title} gets a link, and calls wait for the page`, async (t) => {
      const client = await connect(t, vault(secret, "--era", "modern"), { linkAnswer });
      const reply = await client.text("update_args", ask);
      assert.match(reply, linkAnswer ? /declined/ : /^Show the user the link/);
      const link = linkIn(reply);
      assert.equal(linkIn(await client.failure("look")), link);

      await failOnceAndSucceed(await visit(t, link));
      await assertOpen(client);
    });
  }
}

test("claude-ai gets a link, and then reaches the server through call_tool", async (t) => {
  const client = await typescript1(t, vault(secret), { name: "claude-ai" });
  assert.deepEqual(await client.toolNames(), ["update_args", "call_tool"]);
  const reply = await client.text("update_args", ask);
  assert.match(reply, /call_tool/);

  assert.equal(await enter(await visit(t, linkIn(reply)), "secret", secret), SUCCESS);
  assert.equal(await client.text("call_tool", { name: "look" }), "The vault is open.");
});

test("the page works by keyboard alone", async (t) => {
  const { client, page } = await openByLink(t);
  const field = fieldOf(page, "secret");
  await field.and(page.locator(":focus")).waitFor();
  await page.keyboard.type(secret);
  assert.equal(await field.getAttribute("type"), "password");

  await page.keyboard.press("Tab");
  for (const type of ["text", "password"]) {
    await page.keyboard.press("Space");
    assert.equal(await field.getAttribute("type"), type);
  }
  await page.keyboard.press("Shift+Tab");
  assert.equal(await submit(page, () => page.keyboard.press("Enter")), SUCCESS);
  await assertOpen(client);
});

test("the page works without script", async (t) => {
  const { client, page } = await openByLink(t, { javaScriptEnabled: false });
  assert.deepEqual(await page.getByRole("button").allInnerTexts(), ["Start the server", "Cancel"], "no reveal control that does nothing");
  await failOnceAndSucceed(page);
  await assertOpen(client);
});

const pem = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });

for (const [title, text] of [["a PEM key", pem], ["indented text", "  first: 1\n  second: 2\n\n"]]) {
  test(`${title} pasted into the one-line field arrives byte for byte`, async (t) => {
    const { client, page } = await openByLink(t, { launch: vault(text), permissions: ["clipboard-write"] });
    await page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await fieldOf(page, "secret").press("ControlOrMeta+V");
    assert.equal(await submit(page), SUCCESS);
    await assertOpen(client);
  });
}

test("a PEM key goes through the larger box without script, and no line of a wrong one is shown", async (t) => {
  const { client, page } = await openByLink(t, { launch: vault(pem), javaScriptEnabled: false });
  const enterLines = async (text) => {
    await page.getByText("Several lines").click();
    await fieldOf(page, "secret, on several lines").fill(text);
    return submit(page);
  };
  const keyLine = pem.split("\n")[1];
  assert.equal(await enterLines(pem + "a stray line"), FAILURE);
  assert.ok(!(await page.content()).includes(keyLine));
  assert.equal(await enterLines(pem), SUCCESS);
  await assertOpen(client);
  assert.ok(!client.stderr.includes(keyLine));
});

test("markup in the command, a description, a value and the server's stderr stays text", async (t) => {
  const launch = vault(secret, "--describe", "secret=the <em>vault's</em> key &amp; more");
  launch.args.push("<em>word</em>");
  const { page } = await openByLink(t, { launch, values: { ...ask, room: '"></pre><em>attic</em>' } });
  assert.equal(await enter(page, "secret", "a wrong guess"), FAILURE);

  const shown = await page.locator("main").innerText();
  for (const text of ["<em>word</em>", "the <em>vault's</em> key &amp; more", '"></pre><em>attic</em>', "<em>wrong secret:</em>"]) {
    assert.ok(shown.includes(text), `${text} is not in:\n${shown}`);
  }
  assert.equal(await page.locator("em").count(), 0);
});

const textOn = (page) => page.locator("main").innerText();

test("a spent link says so after a reload, and takes no value from a second tab", async (t) => {
  const { client, page } = await openByLink(t);
  const secondTab = await visit(t, page.url());
  assert.equal(await enter(page, "secret", secret), SUCCESS);
  assert.equal(await submit(page, () => page.reload()), SUCCESS);
  assert.match(await textOn(page), /ask there for a new link/);

  await enter(secondTab, "secret", "a wrong guess");
  assert.match(await textOn(secondTab), /not used: this link is closed/);
  await assertOpen(client);
});

test("a replaced link says so, and takes no value", async (t) => {
  const { client, page } = await openByLink(t);
  const newLink = linkIn(await client.text("update_args", ask));
  assert.equal(await enter(page, "secret", secret), CLOSED);
  assert.match(await textOn(page), /not used.*newer update/s);
  assert.equal(linkIn(await client.failure("look")), newLink);
});

test("Cancel is told to the model, and {} then resumes without a restart", async (t) => {
  const client = await typescript1(t, vault(secret), { linkAnswer: "accept" });
  await client.update({ secret });
  const user = client.next("link").then(async (link) => assert.equal(await cancel(await visit(t, link)), CLOSED));
  const [reply] = await Promise.all([client.failure("update_args", ask), user]);
  assert.match(reply, /page was cancelled/);
  assert.match(await client.failure("look"), /page was cancelled/);

  await client.text("update_args", {});
  await assertOpen(client);
  await client.close();
  assert.equal(client.stderr.match(/the server is running/g).length, 1);
});

test("the model is told of a wrong try, and giving up goes back to the typed value that worked", async (t) => {
  const { client, page } = await openByLink(t);
  assert.equal(await enter(page, "secret", secret), SUCCESS);

  const again = await visit(t, linkIn(await client.text("update_args", ask)));
  assert.equal(await enter(again, "secret", "a wrong guess"), FAILURE);
  assert.match(await client.failure("look"), /what the user typed did not work/);
  assert.equal(await cancel(again), CLOSED);
  await client.text("update_args", {});
  await assertOpen(client);
});

test("an empty field keeps what was typed before, unless it is cleared", async (t) => {
  const open = async (key) => {
    const launch = superargs("--", "SECRET={{secret}}{{suffix:-}}", "node", inInterop("servers/vault.js"), hash("sha256", key));
    const { page } = await openByLink(t, { launch, values: { ...ask, suffix: "<ask>" } });
    await fieldOf(page, "suffix").fill("-pepper");
    assert.equal(await enter(page, "secret", "a wrong guess"), FAILURE);
    assert.equal(await page.getByText("Leave it empty to keep what you typed before.").count(), 2);
    return page;
  };
  assert.equal(await enter(await open(secret + "-pepper"), "secret", secret), SUCCESS);

  const page = await open(secret);
  await fieldOf(page, "Clear suffix").check();
  assert.equal(await enter(page, "secret", secret), SUCCESS);
});

for (const [title, flags] of [["another value", []], ["between fixed choices", ["--allow", "room=hall|cellar"]]]) {
  test(`when the model changes ${title}, a typed secret is asked for again, with the reason, and takes one click`, async (t) => {
    const { client, page } = await openByLink(t, { launch: vault(secret, ...flags) });
    assert.equal(await enter(page, "secret", secret), SUCCESS);

    const reply = await client.text("update_args", { room: "cellar" });
    const again = await visit(t, linkIn(reply));
    const why = await again.locator("p.outcome").innerText();
    assert.match(why, /With the change to room/);
    assert.ok(reply.includes(why), reply);
    assert.match(await again.locator("#command").innerText(), /SECRET=\{\{secret\}\} .*--room=cellar/);
    await client.failure("look");
    assert.equal(await submit(again), SUCCESS);
    await assertOpen(client);
  });
}

test("a slow start is not Done", async (t) => {
  const { page } = await openByLink(t, { launch: superargs("--wait", "--start-timeout", "200ms", "--", "SECRET={{secret}}", "wc") });
  assert.equal(await enter(page, "secret", secret), CLOSED);
  assert.match(await textOn(page), /still starting/);
});

test("a failed start while another argument is unset is not Done", async (t) => {
  const launch = vault(secret);
  launch.args.push("{{shelf}}");
  const { page } = await openByLink(t, { launch });
  assert.equal(await enter(page, "secret", "a wrong guess"), CLOSED);
  assert.match(await textOn(page), /Still unset: shelf/);
});

for (const viewport of [{ width: 1280, height: 720 }, { width: 320, height: 600 }]) {
  test(`at ${viewport.width} pixels, a long error and a long command are in view first`, async (t) => {
    const complain = "for (let i = 0; i < 200; i++) console.error('complaint', i); process.exit(1)";
    const launch = superargs("--", "SECRET={{secret}}", "ROOM={{room}}", "node", "-e", complain);
    const { page } = await openByLink(t, { launch, values: { ...ask, room: "x".repeat(1500) }, viewport });
    const assertInView = async (part) => {
      const { y } = await part.boundingBox();
      assert.ok(y >= 0 && y < viewport.height, `${part} starts at ${y}`);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
    };
    await assertInView(page.locator("#command"));
    assert.equal(await enter(page, "secret", secret), FAILURE);
    await assertInView(page.getByRole("alert"));
    await assertInView(page.locator("#command"));
  });
}

test("a list gets a box with one item on each line", async (t) => {
  const dirs = [newFolder("one, two"), newFolder("three")];
  const launch = superargs("--", inInterop("node_modules/.bin/mcp-server-filesystem"), "{{dirs...}}");
  const { client, page } = await openByLink(t, { launch, values: { dirs: "<ask>" } });
  await page.locator("textarea").and(fieldOf(page, "dirs")).fill(dirs.join("\n") + "\n");
  assert.equal(await submit(page), SUCCESS);
  for (const path of dirs) await client.text("list_directory", { path });
});

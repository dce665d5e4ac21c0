import assert from "node:assert/strict";
import { generateKeyPairSync, hash } from "node:crypto";
import { test } from "node:test";
import { enter, fieldOf, linkIn, submit, visit } from "./support/browser.js";
import { go, LEGACY, MODERN, python, typescript1, typescript2 } from "./support/clients.js";
import { inInterop, superargs } from "./support/launch.js";

const SUCCESS = "Done";
const FAILURE = "That did not work";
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
      const link = linkIn(await client.text("update_args", ask));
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
  assert.deepEqual(await page.getByRole("button").allInnerTexts(), ["Start the server"], "no reveal control that does nothing");
  await failOnceAndSucceed(page);
  await assertOpen(client);
});

const pem = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });

test("a PEM key pasted into the one-line field arrives with its line breaks", async (t) => {
  const { client, page } = await openByLink(t, { launch: vault(pem.trim()), permissions: ["clipboard-write"] });
  await page.evaluate((text) => navigator.clipboard.writeText(text), pem);
  await fieldOf(page, "secret").press("ControlOrMeta+V");
  assert.equal(await submit(page), SUCCESS);
  await assertOpen(client);
});

test("a PEM key goes through the larger box without script, and no line of a wrong one is shown", async (t) => {
  const { client, page } = await openByLink(t, { launch: vault(pem.trim()), javaScriptEnabled: false });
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

test("a spent link finds the port closed", async (t) => {
  const { page } = await openByLink(t);
  assert.equal(await enter(page, "secret", secret), SUCCESS);
  await assert.rejects(page.goto(page.url()), /ERR_CONNECTION_REFUSED/);
});

test("a typed secret is asked for again when the model changes another value", async (t) => {
  const { client, page } = await openByLink(t);
  assert.equal(await enter(page, "secret", secret), SUCCESS);

  const again = await visit(t, linkIn(await client.text("update_args", { room: "cellar" })));
  assert.match(await again.locator("#command").innerText(), /SECRET=\{\{secret\}\} .*--room=cellar/);
  await client.failure("look");
  assert.equal(await enter(again, "secret", secret), SUCCESS);
  await assertOpen(client);
});

test("a long command fits a narrow window", async (t) => {
  const { page } = await openByLink(t, { values: { ...ask, room: "x".repeat(300) }, viewport: { width: 320, height: 600 } });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

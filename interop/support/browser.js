import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(() => browser.close());

/** Opens a link in a fresh profile. The test fails on a script error or a breach of the page's own policy. */
export async function visit(t, link, options) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => request.url() !== link && complaints.push(`requested ${request.url()}`));
  t.after(async () => {
    await context.close();
    t.assert.deepEqual(complaints, []);
  });
  await page.goto(link);
  return page;
}

export const linkIn = (text) => text.match(/http:\/\/127\.0\.0\.1:\d+\/\w+/)[0];

/** Sends the form, by a click unless send does it otherwise, and returns the heading of the answer. */
export async function submit(page, send = () => page.getByRole("button", { name: "Start the server" }).click()) {
  await Promise.all([page.waitForEvent("load"), send()]);
  return page.getByRole("heading", { level: 1 }).innerText();
}

export const fieldOf = (page, name) => page.getByLabel(name, { exact: true });

export async function enter(page, name, value) {
  await fieldOf(page, name).pressSequentially(value);
  return submit(page);
}

export const cancel = (page) => submit(page, () => page.getByRole("button", { name: "Cancel" }).click());

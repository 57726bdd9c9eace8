import { afterAll, expect, test } from "bun:test";
import { bodies, button, go, openBrowser, Site, texts, until } from "./support.ts";

const browser = await openBrowser();
afterAll(() => browser.end());

test("the link signs in and leaves the address; a pasted token does too, until it is revoked", async () => {
  await using site = await Site.start();
  const page = await site.open(browser, { at: "to/dev" });
  expect(page.url()).not.toContain("token");
  expect(await page.context().cookies()).toEqual([]);
  await page.reload();
  await until(texts(page, "#me"), ["lead"]);

  await page.locator("#draft").fill("a private thought");
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Link or token").waitFor();
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
  await page.getByLabel("Link or token").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByText("This sign-in is not valid").waitFor();
  await page.getByLabel("Link or token").fill(` ${await site.token("web")} `);
  await page.keyboard.press("Enter");
  await page.locator("#me", { hasText: "web" }).waitFor();

  await site.team.ok(["hub", "token", "web", "--revoke"]);
  await page.getByText("This sign-in is not valid").waitFor();
  expect(await page.locator(".app").isHidden()).toBe(true);
});

test("an operator outlasts a restart with the draft, catches up, and is not signed out by an old link", async () => {
  await using site = await Site.start();
  const oldLink = site.link;
  const page = await site.open(browser, { operator: true, at: "to/dev" });
  await page.getByText("No messages yet").waitFor();
  site.server.kill("SIGKILL");
  await site.server.done;
  await page.getByText("Disconnected from the hub").waitFor();
  await site.send("api", "dev", "missed");
  await page.locator("#draft").fill("typed in the dark");
  await page.keyboard.press("Enter");
  await page.getByText("Your draft is kept").waitFor();

  await site.serve();
  await page.locator(".trouble").waitFor({ state: "hidden" });
  await until(bodies(page), ["missed"]);
  await page.goto(oldLink);
  await page.getByText("your sign-in was kept").waitFor();
  await button(page, "Close").click();
  await page.route("**/v1/me", (route) => route.abort(), { times: 1 });
  await page.goto(oldLink);
  await page.getByText("your sign-in was kept").waitFor();
  expect(await texts(page, ".account .note")()).toEqual(["operator"]);
  await page.locator(".place", { hasText: "draft" }).click();
  await page.getByRole("button", { name: "Retry" }).click();
  await until(bodies(page), ["missed", "typed in the dark"]);
  await until(() => page.locator("#draft").inputValue(), "");
});

test("a send whose answer was lost is stored once, though retried after a reload", async () => {
  await using site = await Site.start();
  const page = await site.open(browser, { at: "to/dev" });
  await page.route("**/v1/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.locator("#draft").fill("only once");
  await page.keyboard.press("Enter");
  await page.getByText("Not confirmed").waitFor();
  await page.reload();
  await page.getByRole("button", { name: "Retry" }).click();
  await until(() => page.locator("#draft").inputValue(), "");
  expect(await site.pending("api")).toEqual(["only once"]);

  // The same words, meant a second time, are a second message.
  await page.locator("#draft").fill("only once");
  await page.keyboard.press("Enter");
  await until(() => site.pending("api"), ["only once", "only once"]);
});

test("each conversation keeps its own draft, and a refusal says why", async () => {
  await using site = await Site.start();
  const page = await site.open(browser, { at: "to/dev" });
  const draft = page.locator("#draft");
  await page.getByPlaceholder("Write to dev").fill("for the room");
  await go(page, "to/api");
  await page.getByPlaceholder("Write to api").waitFor();
  expect(await draft.inputValue()).toBe("");
  await draft.focus();
  await page.evaluate(() => document.execCommand("insertText", false, String.fromCharCode(0xd800)));
  await page.keyboard.press("Enter");
  await page.getByText("Not sent: the message is not UTF-8 text").waitFor();
  expect(await texts(page, ".place:has(.tag) .name")()).toEqual(["dev", "api"]);
  await page.goBack();
  await until(() => draft.inputValue(), "for the room");
});

test("a page from another port cannot act as the person who is signed in", async () => {
  await using site = await Site.start();
  await using other = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("another site") });
  const page = await site.open(browser, { at: "to/dev" });
  await page.goto(other.url.href);
  const answer = page.waitForResponse("**/v1/messages");
  const body = JSON.stringify({ to: "api", body: "forged" });
  const init = { method: "POST", mode: "no-cors", credentials: "include", body } as const;
  await page.evaluate(([url, init]) => fetch(url, init).then(Boolean, Boolean), [
    `${site.url}/v1/messages`,
    init,
  ] as const);
  expect((await answer).status()).toBe(401);
  expect(await site.pending("api")).toEqual([]);
});

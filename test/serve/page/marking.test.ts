import { afterAll, expect, test } from "bun:test";
import type { Page } from "playwright-core";
import { numbered, waitFor } from "../../support/wait.ts";
import { bodies, button, openBrowser, Site, until, whollyShown } from "./support.ts";

const browser = await openBrowser();
afterAll(() => browser.end());

/** A headless tab is always visible, so this tells the page what a browser would. */
const setHidden = (page: Page, value: boolean) =>
  page.evaluate((hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);

test("it opens at the first unread message, of hundreds, and marks only those that were on screen until told to mark all", async () => {
  await using site = await Site.start();
  await site.send("web", "lead", "elsewhere");
  await site.sendAll("api", "dev", numbered(300));
  const page = await site.open(browser, { at: "to/dev" });
  await until(bodies(page), numbered(50));
  const top = await whollyShown(page);
  expect(top[0]).toBe("1");
  await until(() => site.pending(), ["elsewhere", ...numbered(300).slice(top.length)]);

  await page.getByRole("button", { name: "Latest" }).click();
  await waitFor("the end", async () => (await whollyShown(page)).includes("300"));
  const skipped = numbered(300).slice(top.length, -(await whollyShown(page)).length);
  expect(skipped.length).toBeGreaterThan(10);
  await until(() => site.pending(), ["elsewhere", ...skipped]);
  await page.getByRole("button", { name: `${skipped.length} unread` }).click();
  await waitFor("the first that was skipped", async () => !(await site.pending()).includes(skipped[0] as string));
  await button(page, "Mark all read").click();
  await until(() => site.pending(), ["elsewhere"]);
  expect(await site.pending("web")).toHaveLength(300);
});

test("a hidden tab marks nothing, not even what it has drawn, but keeps its title current", async () => {
  await using site = await Site.start();
  const page = await site.tab(browser);
  await page.clock.install();
  await page.goto(site.link);
  await page.locator(".place").first().click();
  const { id } = await site.send("api", "dev", "drawn");
  await until(() => site.pending(), []);
  await page.clock.pauseAt(Date.now() + 20_000);
  await site.hub.requeue({ name: "lead" }, [id]);
  await waitFor("it to be unread again", async () => {
    await page.clock.runFor(100);
    return page.locator(".message.unread").count();
  });

  await setHidden(page, true);
  await site.send("api", "lead", "while away");
  await waitFor("the title to change", async () => {
    await page.clock.runFor(11_000);
    return (await page.title()).startsWith("(1)");
  });
  expect(await site.pending()).toEqual(["drawn", "while away"]);
  await setHidden(page, false);
  await page.clock.resume();
  await until(() => site.pending(), ["while away"]);
});

test("a long message is marked only once it is opened, and its end was shown", async () => {
  await using site = await Site.start();
  const report = numbered(200).join("\n");
  await site.sendAll("api", "dev", [report, "short"]);
  const page = await site.open(browser, { at: "to/dev" });
  const first = page.locator(".message").first();
  await page.locator(".message", { hasText: "short" }).evaluate((row) => row.scrollIntoView());
  await until(() => site.pending(), [report]);
  await first.getByRole("button", { name: "Show all" }).click();
  await until(bodies(page), [report, "short"]);
  await first.evaluate((row) => row.scrollIntoView());
  // As long as it takes to mark what is shown, twice over.
  await page.waitForTimeout(1_500);
  expect(await site.pending()).toEqual([report]);
  await first.evaluate((row) => row.scrollIntoView({ block: "end" }));
  await until(() => site.pending(), []);
});

import { afterAll, expect, test } from "bun:test";
import type { Page } from "playwright-core";
import { numbered, waitFor } from "../../support/wait.ts";
import { bodies, button, openBrowser, Site, texts, until } from "./support.ts";

const browser = await openBrowser();
afterAll(() => browser.end());

/** The bodies that are wholly inside the scrolling pane. */
const whollyShown = (page: Page) =>
  page.evaluate(() => {
    const view = document.getElementById("scroller")?.getBoundingClientRect() as DOMRect;
    return [...document.querySelectorAll(".message")]
      .filter((row) => row.getBoundingClientRect().top >= view.top - 2)
      .filter((row) => row.getBoundingClientRect().bottom <= view.bottom + 2)
      .map((row) => row.querySelector(".body")?.textContent as string);
  });

const scroll = (page: Page, top: number) => page.locator("#scroller").evaluate((pane, to) => pane.scrollTo(0, to), top);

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

test("1 MiB bodies are folded, cost little, and are marked only once their end was shown", async () => {
  await using site = await Site.start();
  const huge = "語 word😀\n".repeat(80_000).slice(0, -1);
  const report = numbered(200).join("\n");
  await site.sendAll("api", "dev", [report, "short", ...Array(20).fill("x".repeat(1024 * 1024)), huge]);
  const page = await site.tab(browser);
  let received = 0;
  page.on("requestfinished", async (request) => {
    received += (await request.sizes().catch(() => undefined))?.responseBodySize ?? 0;
  });
  await page.goto(site.link);
  await page.locator(".place").first().click();
  await page.locator(".message", { hasText: "short" }).evaluate((row) => row.scrollIntoView({ block: "center" }));
  await until(async () => (await site.pending()).length, 22);
  expect(received).toBeLessThan(500_000);

  const first = page.locator(".message").first();
  await first.getByRole("button", { name: "Show all" }).click();
  await until(async () => (await bodies(page)())[0], report);
  await first.evaluate((row) => row.scrollIntoView());
  // As long as it takes to mark what is shown, twice over.
  await page.waitForTimeout(1_500);
  expect(await site.pending()).toHaveLength(22);
  await first.evaluate((row) => row.scrollIntoView({ block: "end" }));
  await until(async () => (await site.pending()).length, 21);

  await page.getByRole("button", { name: "Latest" }).click();
  await page.locator(".message", { hasText: "語" }).getByRole("button", { name: "Show all 1.0 MiB" }).click();
  expect((await page.locator(".plain").textContent()) === huge).toBe(true);
});

test("a long history is a window that moves both ways with no gap, and holds still under the reader", async () => {
  await using site = await Site.start({ dev: ["api"] });
  await site.sendAll("api", "dev", numbered(20_000));
  const page = await site.open(browser, { at: "to/dev" });
  const held = async () => {
    const all = await bodies(page)();
    expect(all).toEqual(numbered(all.length, Number(all[0])));
    expect(all.length).toBeLessThanOrEqual(200);
    return all.map(Number);
  };
  await until(bodies(page), numbered(50, 19_951));
  await waitFor("older messages", async () => {
    await scroll(page, 0);
    return ((await held())[0] as number) < 19_600;
  });
  await waitFor("the newest again", async () => {
    await scroll(page, 1e9);
    return (await held()).at(-1) === 20_000;
  });

  await page.reload();
  await until(bodies(page), numbered(50, 19_951));
  await scroll(page, 1_000);
  await page.getByRole("button", { name: "Latest" }).waitFor();
  const reading = await whollyShown(page);
  await site.send("api", "dev", "20001");
  await waitFor("the new one", async () => (await held()).at(-1) === 20_001);
  expect(await whollyShown(page)).toEqual(reading);

  await page.getByRole("button", { name: "Latest" }).click();
  await until(async () => (await whollyShown(page)).at(-1), "20001");
  await site.sendAll("api", "dev", numbered(1_000, 20_002));
  await until(async () => (await whollyShown(page)).at(-1), "21001");
  await held();

  await site.hub.prune({ olderThanMs: 0 });
  await until(texts(page, ".empty"), ["No messages yet"]);
});

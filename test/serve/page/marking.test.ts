import { afterAll, expect, test } from "bun:test";
import type { Page } from "playwright-core";
import { numbered, waitFor } from "../../support/wait.ts";
import { bodies, openBrowser, Site, texts, until } from "./support.ts";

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

test("it opens at the first unread message, and marks only those that were on screen", async () => {
  await using site = await Site.start();
  await site.send("web", "lead", "elsewhere");
  await site.sendAll("api", "dev", numbered(45));
  const page = await site.open(browser);
  await until(bodies(page), numbered(45));
  const top = await whollyShown(page);
  expect(top[0]).toBe("1");
  await until(() => site.pending(), ["elsewhere", ...numbered(45).slice(top.length)]);

  await page.getByRole("button", { name: "Latest" }).click();
  await waitFor("the end", async () => (await whollyShown(page)).includes("45"));
  const skipped = numbered(45).slice(top.length, -(await whollyShown(page)).length);
  expect(skipped.length).toBeGreaterThan(10);
  await until(() => site.pending(), ["elsewhere", ...skipped]);
  await page.getByRole("button", { name: `${skipped.length} unread` }).click();
  await waitFor("the first that was skipped", async () => !(await site.pending()).includes(skipped[0] as string));
  expect(await site.pending("web")).toHaveLength(45);
});

test("a hidden tab marks nothing, not even what it has drawn, but keeps its title current", async () => {
  await using site = await Site.start();
  const page = await site.tab(browser);
  await page.clock.install();
  await page.goto(site.link);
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

test("1 MiB bodies are folded, cost little, and are marked only once opened", async () => {
  await using site = await Site.start();
  const huge = "語 word😀\n".repeat(80_000).slice(0, -1);
  await site.sendAll("api", "dev", [...Array(20).fill("x".repeat(1024 * 1024)), huge, "short"]);
  const page = await site.tab(browser);
  let received = 0;
  page.on("requestfinished", async (request) => {
    received += (await request.sizes().catch(() => undefined))?.responseBodySize ?? 0;
  });
  await page.goto(site.link);
  await until(async () => (await site.pending()).length, 21);
  expect(received).toBeLessThan(500_000);

  await page.getByRole("button", { name: "Show all 1.0 MiB" }).last().click();
  expect((await page.locator(".whole").textContent()) === huge).toBe(true);
  await page.locator(".message", { has: page.locator(".whole") }).evaluate((row) => row.scrollIntoView());
  await until(async () => (await site.pending()).length, 20);
});

test("a long history is a window that moves both ways with no gap, and holds still under the reader", async () => {
  await using site = await Site.start({ dev: ["api"] });
  await site.sendAll("api", "dev", numbered(20_000));
  const page = await site.open(browser);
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
  await until(texts(page, "#note"), ["No messages yet."]);
});

test("an empty conversation with someone who has unread mail says why that is not shown", async () => {
  await using site = await Site.start();
  await site.send("web", "api", "between two others");
  const page = await site.open(browser);
  await page.locator('#members a[href="#/to/api"]').click();
  await page.getByText("What others wrote to api directly is not shown here.").waitFor();
  expect(await bodies(page)()).toEqual([]);
});

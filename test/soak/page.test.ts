/** The page with much in it, and axe on each of its screens. */
import { afterAll, expect, test } from "bun:test";
import type { Page } from "playwright-core";
import { busySite } from "../serve/page/scene.ts";
import {
  accessibilityFaults,
  askToRun,
  bodies,
  button,
  go,
  openBrowser,
  Site,
  texts,
  until,
  whollyShown,
} from "../serve/page/support.ts";
import { HostedTeam } from "../support/hosted.ts";
import { numbered, waitFor } from "../support/wait.ts";

const browser = await openBrowser();
afterAll(() => browser.end());

const scroll = (page: Page, top: number) => page.locator("#scroller").evaluate((pane, to) => pane.scrollTo(0, to), top);

test("axe finds no serious fault on the screens, light or dark", async () => {
  await using site = await busySite();
  const page = await site.open(browser, { operator: true });
  const check = async (selector: string) => {
    await page.locator(selector).first().waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
  };
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await go(page, "team").then(() => check('.need .primary[aria-disabled="false"]'));
    await go(page, "to/dev").then(() => check("table"));
  }
  await go(page, "to/backend?tab=status").then(() => check(".task"));
  await go(page, "to/backend?tab=transcript").then(() => check(".tool"));
  await go(page, "tasks").then(() => check(".blocker"));
  await button(page, "New task").click();
  await check("dialog");
});

test("1 MiB bodies are folded, cost little, and open whole", async () => {
  await using site = await Site.start();
  const huge = "語 word😀\n".repeat(80_000).slice(0, -1);
  await site.sendAll("api", "dev", [huge, "short", ...Array(20).fill("x".repeat(1024 * 1024))]);
  const page = await site.open(browser);
  let received = 0;
  page.on("requestfinished", async (request) => {
    received += (await request.sizes().catch(() => undefined))?.responseBodySize ?? 0;
  });
  await go(page, "to/dev");
  await page.locator(".message", { hasText: "short" }).evaluate((row) => row.scrollIntoView({ block: "center" }));
  await until(async () => (await site.pending()).length, 21);
  expect(received).toBeLessThan(500_000);
  await button(page, "Show all 1.0 MiB").first().click();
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

test("a command that is taller than the screen is approved only once all of it has been shown", async () => {
  await using site = await Site.start();
  const agent = await site.agent("api");
  const page = await site.open(browser, { operator: true });
  const gap = "\n".repeat(50);
  const decision = askToRun(agent, `echo one${gap}rm -rf build${gap}echo two`);
  await page.locator('.need .primary[aria-disabled="false"]').waitFor();
  await button(page, "Approve").press("Enter");
  await page.getByText("had not been on screen").waitFor();
  expect(decision()).toBeUndefined();

  await page.getByRole("region", { name: "The team" }).evaluate(async (pane) => {
    for (let step = 0; step < 5; step++) {
      await new Promise((resolve) => setTimeout(resolve, 250));
      pane.scrollBy(0, 400);
    }
  });
  await button(page, "Approve").click();
  expect(await waitFor("the answer", decision)).toContain('"allow"');
});

test("a team that went with its tmux server is shown as down, and only an operator is told its folder", async () => {
  const team = new HostedTeam();
  await using site = await Site.start({}, team);
  team.write("belay.toml", '[agents.bob]\nhost = "claude"');
  await team.json(["up", "--yes"]);
  await team.tmux("kill-server");
  await waitFor("the outage", async () => (await team.ok(["status"])).stdout.includes("is down"));
  const page = await site.open(browser, { operator: true });
  expect(await page.locator(".needs").innerText()).toMatch(/project is down, and was not taken down: bob.*belay up/);
  expect(await page.locator(".calm").count()).toBe(0);
  const members = await site.open(browser);
  expect(await members.locator(".needs .warning").innerText()).toStartWith("A team is down");
});

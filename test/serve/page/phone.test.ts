import { afterAll, expect, test } from "bun:test";
import type { Page } from "playwright-core";
import { accessibilityFaults, button, openBrowser, phone, Site, until } from "./support.ts";

const browser = await openBrowser();
afterAll(() => browser.end());

/** What sticks out of the window, cuts a name short, or is too small for a finger. */
const misfits = (page: Page) =>
  page.evaluate(() =>
    [...document.querySelectorAll<HTMLElement>("body :not(.skip)")]
      .filter((it) => it.checkVisibility())
      .filter((it) => {
        const { right, width, height } = it.getBoundingClientRect();
        const isCut = it.matches("h1, .name, .who, .title") && it.scrollWidth > it.clientWidth + 1;
        return (
          right > innerWidth + 1 || isCut || (it.matches("a, button, input, textarea") && Math.min(width, height) < 44)
        );
      })
      .map((it) => it.outerHTML.slice(0, 120)),
  );

test("on a phone an empty hub gives guidance, long names are whole, and targets fit a finger", async () => {
  await using site = await Site.start({});
  const page = await site.open(browser, phone);
  await page.getByText("belay pane start builder").waitFor();
  expect(await misfits(page)).toEqual([]);

  const names = ["1", "2"].map((end) => "a".repeat(63) + end);
  for (const name of names) {
    await site.hub.join({ name }, []);
    await site.send(name, "lead", "w".repeat(400));
  }
  await until(() => page.locator(".call").count(), 2);
  expect(await misfits(page)).toEqual([]);
  await page.getByRole("link", { name: "Chats" }).tap();
  await page.locator("main").waitFor({ state: "hidden" });
  expect(await misfits(page)).toEqual([]);
  await page.locator(".place").last().tap();
  await page.locator("#draft").fill("on my way");
  await button(page, "Send").tap();
  await until(() => site.pending(names[1]), ["on my way"]);
  await page.locator(".message").first().tap();
  expect(await page.locator(".sidebar").isHidden()).toBe(true);
  expect(await misfits(page)).toEqual([]);
  expect(await accessibilityFaults(page)).toEqual([]);
});

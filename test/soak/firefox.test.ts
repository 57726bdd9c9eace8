/** The page's main paths in a stock Firefox, which Playwright cannot drive. */
import { expect, test } from "bun:test";
import puppeteer from "puppeteer-core";
import { report } from "../serve/page/scene.ts";
import { askToRun, Site, until } from "../serve/page/support.ts";
import { waitFor } from "../support/wait.ts";

test("in Firefox an operator signs in, approves, reads a report, answers, and adds a task", async () => {
  await using site = await Site.start();
  const agent = await site.agent("api");
  const executablePath = Bun.which("firefox-esr");
  if (!executablePath) throw new Error("this test needs firefox-esr on PATH");
  await using browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    env: site.team.env,
    userDataDir: `${site.team.root}/firefox`,
    timeout: 120_000,
    // It looks up no name, and so calls nobody.
    extraPrefsFirefox: { "network.dns.disabled": true },
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => site.faults.push(String(error)));
  await page.setViewport({ width: 1280, height: 720 });
  await page.goto(`${site.url}/#token=${await site.operatorToken()}`);
  const click = async (selector: string) => (await page.waitForSelector(selector, { visible: true }))?.click();
  const texts = (selector: string) => () => page.$$eval(selector, (all) => all.map((it) => it.textContent));

  const answer = askToRun(agent, "make deploy");
  await until(texts(".need .command"), ["make deploy"]);
  await click('.need .primary[aria-disabled="false"]');
  expect(await waitFor("the answer", answer)).toContain('"allow"');
  await agent.toolEnd("make deploy");
  await until(texts(".toast"), ["Applied: approved for api"]);
  await click(".toast button");

  await site.send("api", "dev", report);
  await click(".place.unread");
  await until(texts(".body h4"), ["Paging is ready"]);
  await until(() => site.pending(), []);
  await page.type("#draft", "well done");
  await page.keyboard.press("Enter");
  await until(() => site.pending("api"), ["well done"]);

  await click('.sections a[href="#/tasks"]');
  await click(".heading .primary");
  await page.waitForSelector("dialog[open]");
  await page.select("select[name=to]", "web");
  await page.type("textarea[name=body]", "ship it");
  await click("dialog .primary");
  await until(texts(".task .title"), ["ship it"]);
});

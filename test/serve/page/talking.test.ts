import { afterAll, expect, test } from "bun:test";
import { busySite } from "./scene.ts";
import { bodies, openBrowser, phone, Site, texts, until } from "./support.ts";

const browser = await openBrowser();
afterAll(() => browser.end());

test("rooms and direct messages are live, with replies, threads, receipts and search", async () => {
  await using site = await Site.start();
  const page = await site.open(browser);
  const question = await site.send("api", "dev", "may I merge?");
  await site.send("web", "api", "a private merge");
  await site.send("web", "lead", "my merge is done");
  await until(bodies(page), ["may I merge?"]);

  await page.locator(".message").hover();
  await page.getByRole("button", { name: "Reply" }).click();
  await page.keyboard.type("yes");
  await page.keyboard.press("Enter");
  await until(bodies(page), ["may I merge?", "yes"]);
  const [reply] = await site.team.json(["inbox", "--as", "api", "--peek"]).then((mail) => mail.slice(-1));
  expect(reply).toMatchObject({ from: "lead", to: "dev", body: "yes", replyTo: question.id });

  const receipts = page.locator(".receipts").last();
  await until(() => receipts.textContent(), "pending for 2");
  await site.hub.ack({ name: "api" }, [reply.id]);
  await until(() => receipts.textContent(), "pending for web");
  await receipts.click();
  expect(await page.locator(".details").last().innerText()).toStartWith("Pending for web\nDelivered to api");

  await site.send("web", "dev", "unrelated");
  await page.getByRole("link", { name: "1 reply" }).click();
  await page.getByPlaceholder("Reply to dev").fill("go on");
  await page.getByRole("button", { name: "Send" }).click();
  await until(bodies(page), ["may I merge?", "yes", "go on"]);

  await page.getByRole("searchbox").fill("merge");
  await page.keyboard.press("Enter");
  await until(bodies(page), ["may I merge?", "my merge is done"]);
  await page.getByRole("link", { name: "to lead" }).click();
  await page.getByPlaceholder("Write to web").waitFor();
  await until(bodies(page), ["my merge is done"]);

  await page.goto(`${site.url}/#/to/wbe`);
  await page.getByText('named "wbe"').waitFor();
  expect(await page.locator("#composer").isHidden()).toBe(true);
});

test("what needs a person comes first, and goes when it is dealt with", async () => {
  await using site = await busySite();
  const page = await site.open(browser);
  const needs = texts(page, ".need .title");
  await until(needs, ["release waiting for approval", "tester stuck", "frontend wrote to you", "docs not listening"]);
  expect(await page.title()).toStartWith("(4)");
  expect(await texts(page, ".member .detail")()).toContain("idle · gemini");

  await site.hub.report({ name: "release" }, { host: "claude", state: "working" });
  await page.locator(".need", { hasText: "frontend" }).click();
  await site.send("backend", "infra", "@lead which region?");
  await until(needs, ["tester stuck", "infra backend asks for you", "docs not listening"]);
  expect(await page.locator("#tally").textContent()).toBe("3 of 6 working");
});

test("it can all be done by keyboard", async () => {
  await using site = await Site.start({ dev: ["lead", "api"], ops: ["lead", "api"] });
  const first = await site.send("api", "dev", "first");
  await site.send("api", "dev", "second");
  const page = await site.open(browser);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const title = texts(page, "#heading h1");
  await until(bodies(page), ["first", "second"]);
  await press("k", "ArrowUp", "r", "a", "Shift+Enter", "b", "Enter");
  await until(bodies(page), ["first", "second", "a\nb"]);
  expect((await site.team.json(["inbox", "--as", "api"]))[0].replyTo).toBe(first.id);
  await press("Escape", "k", "t");
  await until(bodies(page), ["first", "a\nb"]);

  await site.send("api", "lead", "psst");
  await page.locator(".need").waitFor();
  await press("n");
  await until(title, ["api"]);
  await press("[");
  await until(title, ["ops"]);
  await press("/", ...Array.from("psst"), "Enter");
  await until(title, ["Search"]);
  await press("?");
  await page.getByRole("dialog").waitFor();
  await press("Escape");

  // A redraw of the list leaves the focus where it is.
  await page.locator("#rooms a", { hasText: "ops" }).focus();
  await site.send("api", "ops", "news");
  await page.locator("#rooms .unread", { hasText: "ops" }).waitFor();
  await press("Enter");
  await until(bodies(page), ["news"]);
});

test("at phone width it shows one screen at a time, nothing overflows, and it follows the colour scheme", async () => {
  const long = "a".repeat(64);
  await using site = await Site.start({ dev: ["lead", long] });
  await site.send(long, "lead", "w".repeat(400));
  const page = await site.open(browser, { ...phone, colorScheme: "dark" });
  const overflowing = () =>
    page.evaluate(
      () => [...document.querySelectorAll("body *")].filter((box) => box.getBoundingClientRect().right > 376).length,
    );
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await page.locator("main").isHidden()).toBe(true);
  expect(await overflowing()).toBe(0);
  await page.locator(".need").tap();
  await page.locator("#draft").fill("on my way");
  await page.getByRole("button", { name: "Send" }).tap();
  await until(() => site.pending(long), ["on my way"]);
  expect(await page.locator("#places").isHidden()).toBe(true);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await page.getByRole("link", { name: "Back to the team" }).tap();
  await page.locator("#places").waitFor();

  expect(await paper()).toBe("rgb(23, 25, 28)");
  await page.emulateMedia({ colorScheme: "light" });
  expect(await paper()).toBe("rgb(255, 255, 255)");
});

test("a body stays text, and the page asks nothing of any other server", async () => {
  await using site = await Site.start();
  const markup = ['<img src="/x"><b>bold</b> &amp; <script>1</script>', "[a](javascript:1) `<i>`\n```\n<u>\n```"];
  await site.sendAll("api", "dev", [...markup, "see http://127.0.0.1/a?b=1.", "txt.\u202eexe\x1b[2J\r\nend"]);
  await site.hub.report({ name: "api" }, { host: "<i>", state: "stuck", reason: "<u>why</u>" });
  const page = await site.tab(browser);
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto(site.link);
  await until(bodies(page), [...markup, "see http://127.0.0.1/a?b=1.", "txt.\\u202eexe\\u001b[2J\nend"]);
  expect(await page.locator(".body :not(code, span, a), i, u").count()).toBe(0);
  expect(await texts(page, ".body a")()).toEqual(["http://127.0.0.1/a?b=1"]);
  expect(await texts(page, ".need .detail")()).toEqual(["<u>why</u>"]);
  expect([...origins]).toEqual([new URL(site.url).origin]);
});

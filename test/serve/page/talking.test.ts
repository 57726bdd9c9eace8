import { afterAll, expect, test } from "bun:test";
import { report } from "./scene.ts";
import { accessibilityFaults, bodies, button, go, openBrowser, Site, texts, until } from "./support.ts";

const browser = await openBrowser();
afterAll(() => browser.end());

test("rooms and direct messages are live, with replies, threads, receipts and search", async () => {
  await using site = await Site.start();
  const page = await site.open(browser, { at: "to/dev" });
  const question = await site.send("api", "dev", "may I merge?");
  await site.send("web", "api", "a private merge");
  await site.send("web", "lead", `${"filler ".repeat(2_000)}my Merge is done`);
  await until(bodies(page), ["may I merge?"]);

  await button(page, "Reply").click();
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
  expect(await page.locator(".more").innerText()).toStartWith("Pending for web\nDelivered to api");

  await site.send("web", "dev", "unrelated");
  await page.getByRole("link", { name: "1 reply" }).click();
  await page.getByPlaceholder("Reply to dev").fill("go on");
  await button(page, "Send").click();
  await until(bodies(page), ["may I merge?", "yes", "go on"]);

  await page.getByRole("searchbox").fill("merge");
  await page.keyboard.press("Enter");
  await until(texts(page, ".message mark"), ["merge", "Merge"]);
  await page.getByText("belay hub token lead --operator").waitFor();
  await page.getByRole("link", { name: "to lead" }).click();
  await page.getByPlaceholder("Write to web").waitFor();

  await go(page, "to/api");
  await page.getByText("Only an operator can read api's mail with others").waitFor();
  await page.getByText("No messages between you yet").waitFor();
  await go(page, "to/wbe");
  await page.getByText('named "wbe"').waitFor();
  expect(await page.locator(".composer").isHidden()).toBe(true);

  await page.goto(`${site.url}/#token=${await site.operatorToken()}`);
  await page.locator(".account", { hasText: "operator" }).waitFor();
  for (const path of ["to/api", "to/web", "search/private", "traffic"]) {
    await go(page, "tasks");
    await page.getByText("No tasks yet").waitFor();
    await go(page, path);
    await page.locator(".message", { hasText: "a private merge" }).waitFor();
  }
});

test("the box answers whoever waits, in a conversation and in a thread, and that releases them", async () => {
  await using site = await Site.start();
  const page = await site.open(browser);
  const ask = (to: string, body: string, ...flags: string[]) =>
    site.team.start(["send", to, body, "--as", "api", "--wait", "5m", "--json", ...flags]);
  const answer = async (question: string, text: string) => {
    await page.locator(".replying", { hasText: `api is waiting for your answer to: ${question}` }).waitFor();
    await page.locator("#draft").fill(text);
    await page.keyboard.press("Enter");
  };
  const direct = ask("lead", "which port?");
  await page.locator(".call", { hasText: "api is waiting for your answer" }).click();
  await until(() => site.pending(), []);
  expect(await page.title()).toStartWith("(1)");
  await answer("which port?", "8080");
  expect((await direct.done).stdout).toContain("8080");

  // A question that comes while the person is writing is answered only if they say so.
  await until(texts(page, ".replying"), []);
  await page.locator("#draft").fill("yes, go ahead");
  const late = ask("lead", "may I drop the table?");
  await button(page, "Answer that").waitFor();
  await page.keyboard.press("Enter");
  await until(async () => (await site.pending("api")).at(-1), "yes, go ahead");
  await answer("may I drop the table?", "no");
  expect(JSON.parse((await late.done).stdout.trim().split("\n").at(-1) ?? "")).toMatchObject({ body: "no" });

  const { id } = await site.send("web", "dev", "the plan");
  const inThread = ask("dev", "@lead which region?", "--reply-to", id);
  await go(page, `thread/${id}`);
  await answer("@lead which region?", "north");
  expect((await inThread.done).stdout).toContain("north");
  await until(texts(page, ".replying"), []);
});

test("rooms are made, joined and added to, a mention offers to add an outsider, and nothing is out of sight", async () => {
  await using site = await Site.start({ dev: ["api", "web"], old: ["lead", "api"] });
  await site.send("api", "dev", "without you");
  await site.send("api", "old", "last words");
  await site.hub.remove("old", { force: true });
  await site.send("lead", "web", "only I wrote");
  const page = await site.open(browser);
  await until(texts(page, ".place"), ["devnew posts", "oldremoved1", "web"]);
  await page.locator(".place", { hasText: "old" }).click();
  await until(bodies(page), ["last words"]);
  await until(() => site.pending(), []);
  await page.locator(".place", { hasText: "dev" }).click();
  await until(texts(page, ".place"), ["dev", "web"]);
  await button(page, "Join").click();
  await until(texts(page, ".heading .note"), ["api, lead, web"]);

  await button(page, "New room").click();
  await page.getByLabel("Name", { exact: true }).fill("no good");
  await button(page, "Make the room").click();
  await page.getByText("a name is 1 to 64").waitFor();
  await page.getByLabel("Name", { exact: true }).fill("review");
  await button(page, "Make the room").click();
  await page.getByPlaceholder("Write to review").fill("@web please look");
  await page.getByText("web will not get this").waitFor();
  await page.keyboard.press("Enter");
  await page.getByText("Not delivered to web").waitFor();
  await button(page, "Add and pass it on").click();
  await until(texts(page, ".heading .note"), ["lead, web"]);
  expect(await site.pending("web")).toContain("@web please look");
  await button(page, "Add members").click();
  await page.getByRole("checkbox", { name: "api" }).check();
  await button(page, "Add").click();
  await until(texts(page, ".heading .note"), ["api, lead, web"]);
});

test("it can all be done by keyboard", async () => {
  await using site = await Site.start({ dev: ["lead", "api"], ops: ["lead", "api", "web", "zed"] });
  const first = await site.send("api", "dev", "first");
  await site.send("api", "dev", "second");
  const page = await site.open(browser, { at: "to/dev" });
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const title = texts(page, ".place[aria-current] .name");
  await until(bodies(page), ["first", "second"]);
  await page.locator("#scroller").focus();
  await press("Tab", "Tab");
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe("Reply");
  await press("Shift+Tab", "ArrowUp", "r", "a", "Shift+Enter", "b", "Enter");
  await until(bodies(page), ["first", "second", "a\nb"]);
  expect((await site.team.json(["inbox", "--as", "api"]))[0].replyTo).toBe(first.id);
  await until(() => site.pending(), []);
  await press("Escape", "k", "t");
  await until(bodies(page), ["first", "a\nb"]);

  // The first is folded, and so stays on the list when the second has been read.
  await site.send("api", "lead", "long\n".repeat(99));
  await site.send("web", "lead", "psst");
  const { id } = await site.send("zed", "lead", "long\n".repeat(99));
  await until(() => page.title(), "(3) Belay");
  await press("n");
  await until(title, ["api"]);
  await press("n");
  await until(() => page.title(), "(2) Belay");
  await press("n");
  await until(title, ["zed"]);
  await press("[");
  await until(title, ["web"]);
  await press("/", ...Array.from("psst"), "Enter");
  await until(texts(page, "h1"), ["Search"]);
  await press("Escape", "?");
  await page.getByRole("dialog").waitFor();
  await press("Escape");

  await go(page, "team");
  await page.locator(".call", { hasText: "zed" }).focus();
  await site.hub.ack({ name: "lead" }, [id]);
  await until(texts(page, ":focus .title"), ["api wrote to you"]);
});

test("Markdown is rendered, code is copied exactly, markup stays text, and no other server is asked", async () => {
  await using site = await Site.start();
  const page = await site.open(browser, { at: "to/dev" });
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  const show = async (body: string) => {
    const message = page.locator(`[data-id="${(await site.send("api", "dev", body)).id}"]`);
    await message.waitFor();
    return message;
  };
  const copied = () => page.evaluate(() => navigator.clipboard.readText());

  const long = await show(`مرحبا بالفريق\n\n${"- item\n".repeat(40)}\n${report}`);
  await long.getByRole("button", { name: "Show all" }).click();
  await long.getByRole("heading", { name: "Paging is ready" }).waitFor();
  const counts = ["li", "td", ".hljs-addition", ".hljs-deletion"].map((selector) => long.locator(selector).count());
  expect(await Promise.all(counts)).toEqual([40, 6, 1, 1]);
  const direction = (selector: string) =>
    long
      .locator(selector)
      .first()
      .evaluate((it) => getComputedStyle(it).direction);
  expect([await direction(".body p"), await direction("pre")]).toEqual(["rtl", "ltr"]);
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(page, "↓ Latest").click();

  const patch = "-old\f\r\n+new\r\n";
  await (await show(`See:\r\n\`\`\`diff\r\n${patch}\`\`\`\r\n`)).getByLabel("Copy code").click();
  await until(copied, patch);
  const line = `${"x".repeat(20_000)}\f\r\n`;
  await (await show(line)).getByLabel("Copy message").click();
  await until(async () => (await copied()) === line, true);

  const ragged = "| Test | Means |\n|---|---|\n| `a || b` | do not ship |";
  expect(await (await show(ragged)).locator(".body").innerText()).toBe(ragged);

  const markup = '<img src="/x"><b>bold</b> <script>1</script> [a](javascript:1)';
  expect(await (await show(markup)).locator(".body").innerText()).toBe(markup);
  expect(await (await show("txt.\u202eexe\x1b[2J")).locator(".body").innerText()).toBe("txt.\\u202eexe\\u001b[2J");
  await show("![a chart](http://127.0.0.1/a.png) and http://127.0.0.1/a?b=1.");
  expect(await texts(page, ".body a")()).toEqual(["Image: a chart", "http://127.0.0.1/a?b=1"]);
  expect(await page.locator(".body :is(img, b, script)").count()).toBe(0);
  expect([...origins]).toEqual([new URL(site.url).origin]);
});

import { afterAll, expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { PaneTeam, screen } from "../../support/panes.ts";
import { isRunning } from "../../support/running.ts";
import { claude, jsonLines } from "../../support/transcripts.ts";
import { waitFor } from "../../support/wait.ts";
import { accessibilityFaults, askToRun, button, go, openBrowser, Site, texts, until } from "./support.ts";

const browser = await openBrowser();
afterAll(() => browser.end());

test("an approval is one complete item, which notifies, is never answered by mistake, and goes when answered", async () => {
  await using site = await Site.start();
  site.team.useClock();
  const agent = await site.agent("api");
  const page = await site.open(browser, { operator: true });
  // A headless browser shows none, so this takes their place.
  await page.evaluate(() => {
    const shown = new Set<{ title: string }>();
    class Recorded {
      static requestPermission = async () => "granted";
      constructor(readonly title: string) {
        shown.add(this);
      }
      close = () => shown.delete(this);
    }
    Object.assign(window, { Notification: Recorded, titles: () => [...shown].map(({ title }) => title) });
  });
  const notifications = () => page.evaluate<string[]>("titles()");
  await button(page, "Notify me of new needs").click();

  const command = `make deploy ${"--and-a-long-flag ".repeat(40)}\n&& echo <b>done</b>`;
  const first = askToRun(agent, command);
  await until(texts(page, ".need .command"), [command]);
  await until(notifications, ["api asks for approval"]);
  expect(await page.locator(".need .note").first().textContent()).toContain(`Bash · ${site.team.project}`);
  await site.team.skipUntil("its notice", "30s", async () => (await site.pending()).length > 0);
  await page.locator(".place", { hasText: "Notices" }).waitFor();
  expect([await page.title(), await texts(page, ".sidebar .count")()]).toEqual(["(1) Belay", ["1"]]);

  const headers = { authorization: `Bearer ${await site.token("web")}` };
  const members = await (await fetch(`${site.url}/page/overview`, { headers })).text();
  expect(["approval", "make deploy", site.team.project].map((text) => members.includes(text))).toEqual([
    true,
    false,
    false,
  ]);

  // The first is answered in its terminal while a finger is down, and the second slides under it.
  const second = askToRun(agent, "rm -rf build");
  await until(() => page.locator('.need .primary[aria-disabled="false"]').count(), 2);
  expect(await accessibilityFaults(page)).toEqual([]);
  const approve = button(page, "Approve").last();
  await approve.hover();
  await page.mouse.down();
  await approve.evaluate((pressed) => {
    const note = () => pressed.setAttribute("data-rested", "");
    new MutationObserver(note).observe(pressed, { attributeFilter: ["aria-disabled"] });
  });
  await agent.toolEnd(command);
  await until(texts(page, ".need .command"), ["rm -rf build"]);
  // The card notices its move a moment later, and rests for a while before it takes a press again.
  await page.locator('.need .primary[data-rested][aria-disabled="false"]').waitFor();
  await approve.hover();
  await page.mouse.up();
  await page.getByText("nothing was answered").waitFor();
  expect([first(), second()]).toEqual([undefined, undefined]);

  await approve.click();
  expect(await waitFor("the answer", second)).toContain('"allow"');
  await agent.toolEnd("rm -rf build");
  await page.getByText("Applied: approved for api").waitFor();

  const third = askToRun(agent, "git push --force");
  await page.locator(".need", { hasText: "--force" }).getByRole("button", { name: "Deny…" }).click();
  await page.keyboard.type("not today");
  await page.keyboard.press("Enter");
  const { message } = JSON.parse(await waitFor("the refusal", third)).hookSpecificOutput.decision;
  expect(message).toEndWith("not today");
  agent.note(message);
  await page.getByText("Applied: denied for api").waitFor();
  await page.getByText("Nothing needs you").waitFor();
  await until(notifications, []);
  expect(await texts(page, ".sidebar .count")()).toEqual([]);

  await agent.hook("StopFailure", { error: "rate_limit", last_assistant_message: "Limit reached, resets in 2 hours" });
  expect(await page.locator(".need .detail").textContent()).toMatch(/^until \d+ [A-Z][a-z]+ \d{4}, .*Limit reached/);
});

test("tasks are added, blocked, handed on and cancelled, and an agent shows its work as it goes", async () => {
  await using site = await Site.start();
  site.team.write(".git/HEAD", "ref: refs/heads/paging\n");
  const agent = await site.agent("api");
  const page = await site.open(browser, { operator: true, at: "tasks" });
  const column = (name: string) => () =>
    page.getByRole("region", { name }).locator(".title, .blocker").allTextContents();
  const add = async (to: string, body: string, after?: string) => {
    await button(page, "New task").click();
    await page.getByRole("combobox", { name: "To" }).selectOption(to);
    await page.getByLabel("What is to be done").fill(body);
    if (after) await page.getByRole("checkbox", { name: after }).check();
    await button(page, "Add the task").click();
  };
  await add("api", "build it");
  await until(column("Open"), ["build it"]);
  await add("web", "ship it", "build it");
  await until(column("Blocked"), ["ship it", "After: build it"]);
  await agent.toolEnd();
  await until(column("Taken"), ["build it"]);

  await agent.run("belay task add web 'design it' && belay files hold orders.ts");
  appendFileSync(agent.transcript, jsonLines([claude.assistant("m1", "I have **begun**")]));
  await go(page, "to/api?tab=status");
  for (const text of ["api waits for web", "paging", "orders.ts held", "100 in (60 cached), 7 out"])
    await page.locator(".facts", { hasText: text }).waitFor();
  await until(texts(page, ".task .title"), ["build it"]);
  await page.getByRole("link", { name: "Transcript" }).click();
  await until(texts(page, ".said strong"), ["begun"]);
  appendFileSync(agent.transcript, jsonLines([claude.assistant("m2", "and **ended**")]));
  await until(texts(page, ".said strong"), ["begun", "ended"]);

  await go(page, "tasks");
  await page.locator(".task", { hasText: "design it" }).click();
  await button(page, "Hand on…").click();
  await page.getByRole("combobox", { name: "To" }).selectOption("dev");
  await button(page, "Hand it on").click();
  await page.locator(".facts", { hasText: "Offered todev" }).waitFor();
  await button(page, "Cancel…").click();
  await button(page, "Cancel the task").click();
  await until(texts(page, "h1 .state"), ["cancelled"]);
  await go(page, "tasks");
  await until(column("Closed lately"), ["design it"]);
});

test("an agent's screen is shown, its request names its pane, and it is restarted and stopped", async () => {
  const team = new PaneTeam();
  await using site = await Site.start({}, team);
  await team.ok(["setup", "claude", "--mode", "turn"]);
  const agent = await team.agent("claude", screen("claude-working-1"), { name: "bob" });
  await agent.hook("UserPromptSubmit", crypto.randomUUID(), { prompt: "go" });
  const [{ session }] = await team.scene(["status", "bob"]);
  await agent.show(screen("claude-permission"));
  await agent.hook("PermissionRequest", session, { tool_name: "Bash", tool_input: { command: "make" } });
  const page = await site.open(browser, { operator: true });
  await page.locator(".need", { hasText: `pane ${agent.pane}` }).waitFor();
  await go(page, "to/bob?tab=screen");
  await page.locator(".terminal", { hasText: "Do you want to proceed?" }).waitFor();

  const { pid } = agent;
  await button(page, "Restart…").click();
  await button(page, "Restart").click();
  await page.getByText("bob was restarted").waitFor();
  expect([isRunning(pid), agent.starts.length]).toEqual([false, 2]);
  await button(page, "Stop…").click();
  await button(page, "Stop").click();
  await page.getByText("bob was stopped").waitFor();
  expect(isRunning(agent.pid)).toBe(false);
});

/** The web page, end to end. */
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { button, go, openBrowser, Site, texts, until } from "../serve/page/support.ts";
import { expectNoFailedHook, idle, join, nameOf } from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

testWith("claude")("claude: the page approves its request, the command runs, and a message is seen", async () => {
  const team = new RealTeam(["claude"]);
  await using site = await Site.start({}, team);
  const agent = await join(team, "claude");
  const browser = await openBrowser();
  try {
    const page = await site.open(browser, { operator: true });
    const command = "touch ../approved";
    agent.model.when("make the file", agent.asking(command));
    await agent.ask("make the file");
    await until(texts(page, ".need .command"), [command]);
    expect(existsSync(`${team.root}/approved`)).toBe(false);
    await button(page, "Approve").click();
    await page.getByText(`Applied: approved for ${nameOf(agent)}`).waitFor();
    await agent.until("the command to run", () => existsSync(`${team.root}/approved`));
    await page.getByText("Nothing needs you").waitFor();
    await idle(agent);

    await go(page, `to/${nameOf(agent)}`);
    await page.locator("#draft").fill("thank you, from the page");
    await page.keyboard.press("Enter");
    await agent.waitForRequest("thank you, from the page");
    await until(texts(page, ".receipts"), ["seen"]);
    await page.getByRole("link", { name: "Transcript" }).click();
    await page.locator(".tool", { hasText: command }).waitFor();
    expectNoFailedHook(team);
  } finally {
    await browser.end();
  }
});

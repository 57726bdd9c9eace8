/** Remakes docs/page.png. Given a folder, it fills that instead: every screen, width and colour scheme, busy and empty. */
import { repository } from "../../support/team.ts";
import { busySite } from "./scene.ts";
import { button, desktop, go, openBrowser, phone, Site } from "./support.ts";

/** For what loads after the screen is drawn, and for an approval's buttons to wake. */
const settleMs = 1_200;

const folder = process.argv[2];
const browser = await openBrowser();

async function shootAll(name: string, site: Site, paths: string[]): Promise<void> {
  for (const [width, size] of Object.entries({ wide: desktop, phone })) {
    const page = await site.open(browser, { ...size, operator: true });
    const shoot = async (screen: string) => {
      await page.waitForTimeout(settleMs);
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: `${folder}/${width}-${colorScheme}-${name}-${screen.replace(/\W/g, "-")}.png` });
      }
    };
    for (const path of paths) await go(page, path).then(() => shoot(path));
    await go(page, "tasks");
    await button(page, "New task").click();
    await shoot("dialog");
    await page.keyboard.press("Escape");
    await go(page, "chats");
    await button(page, "Sign out").click();
    await shoot("sign-in");
  }
}

try {
  await using busy = await busySite();
  if (folder) {
    const [task] = await busy.hub.tasks();
    const agent = ["mail", "status", "transcript", "screen"].map((tab) => `to/backend?tab=${tab}`);
    const main = ["team", "chats", "tasks", "traffic"];
    await shootAll("busy", busy, [...main, "to/dev", "to/frontend", ...agent, `task/${task?.id}`, "search/cursor"]);
    await using other = await Site.start({});
    await shootAll("empty", other, main);
    for (let number = 1; number <= 50; number++) {
      const name = `payments-service-integration-worktree-claude-${number}`;
      await other.hub.join({ name }, [`room-${number % 12}`]);
      await other.hub.report({ name }, { host: "claude", state: number % 20 ? "working" : "stuck" });
      await other.send(
        name,
        number % 9 ? `room-${number % 12}` : "lead",
        "The build passed. ".repeat(number % 9 || 20),
      );
      await other.team.ok(["task", "add", name, `Move handler ${number} to the new client`, "--as", "lead"]);
    }
    await shootAll("crowded", other, main);
  } else {
    const page = await busy.open(browser, {
      viewport: { width: 1200, height: 700 },
      deviceScaleFactor: 1.5,
      operator: true,
    });
    await page.waitForTimeout(settleMs);
    await page.screenshot({ path: `${repository}/docs/page.png` });
  }
} finally {
  await browser.end();
}

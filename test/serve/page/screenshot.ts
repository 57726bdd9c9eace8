/** Remakes docs/page.png. Given a folder, it fills that instead, with every width and colour scheme, busy and empty. */
import { repository } from "../../support/team.ts";
import { busySite } from "./scene.ts";
import { openBrowser, phone, Site } from "./support.ts";

const folder = process.argv[2];
const wide = { viewport: { width: 1200, height: 640 } };
const browser = await openBrowser();
try {
  await using busy = await busySite();
  if (folder) {
    await using empty = await Site.start({});
    for (const [width, size] of Object.entries({ wide, narrow: { viewport: { width: 820, height: 680 } }, phone })) {
      for (const colorScheme of ["light", "dark"] as const) {
        const path = (name: string) => `${folder}/${width}-${colorScheme}-${name}.png`;
        await (await empty.open(browser, { ...size, colorScheme })).screenshot({ path: path("empty") });
        const page = await busy.open(browser, { ...size, colorScheme });
        if (width === "phone") {
          await page.screenshot({ path: path("home") });
          await page.locator("#rooms a").first().click();
        }
        await page.locator(".message").first().waitFor();
        await page.screenshot({ path: path("busy") });
      }
    }
  } else {
    const page = await busy.open(browser, wide);
    await page.locator(".message").first().waitFor();
    await page.screenshot({ path: `${repository}/docs/page.png` });
  }
} finally {
  await browser.end();
}

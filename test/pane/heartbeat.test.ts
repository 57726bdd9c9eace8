import { expect, test } from "bun:test";
import { watchdogHealth } from "../../src/pane/health.ts";
import { openPrivateStore } from "../../src/store/private.ts";
import { PaneTeam } from "../support/panes.ts";
import { waitFor } from "../support/wait.ts";

test("a watchdog that fails, falls silent or is killed is a fault, and one that was stopped is not", async () => {
  await using team = new PaneTeam();
  const start = async () => {
    const daemon = team.start(["pane", "--daemon"], { env: { PANE_CHECK_INTERVAL: "200ms" } });
    await daemon.waitForLines(1);
    return daemon;
  };
  const first = await start();
  const db = await openPrivateStore(team.state);
  const says = (ok: boolean, words: string) =>
    waitFor(words, () => watchdogHealth(db).ok === ok && watchdogHealth(db).detail.includes(words));
  await says(true, "1 watchdog running");
  team.configure("[pane");
  await says(false, "cannot check");
  team.configure("");
  await says(true, "1 watchdog running");
  first.kill("SIGKILL");
  await says(false, "has died");

  const second = await start();
  await says(true, "1 watchdog running");
  await waitFor(
    "it to be overdue",
    async () => (await db.write(() => db.run("UPDATE watchdogs SET beatAt = 0"))) && !watchdogHealth(db).ok,
  );
  second.kill();
  await second.done;
  expect(watchdogHealth(db)).toEqual({ ok: true, detail: expect.stringContaining("no watchdog is running") });
  db.close();
});

import { expect, test } from "bun:test";
import { PaneTeam } from "../../support/panes.ts";
import { waitFor } from "../../support/wait.ts";

test("a watchdog that fails, falls silent or is killed is a fault, and one that was stopped is not", async () => {
  await using team = new PaneTeam();
  const start = async () => {
    const daemon = team.start(["pane", "--daemon"], { env: { PANE_CHECK_INTERVAL: "200ms" } });
    await daemon.waitForLines(1);
    return daemon;
  };
  const finding = async () =>
    (await team.belay(["doctor", "--json"], { env: { BELAY_CONFIG: team.write("empty.toml", "") } })).json.find(
      ({ check }) => check === "watchdog",
    );
  const says = (status: string, words: string) =>
    waitFor(words, async () => {
      const found = await finding();
      return found.status === status && found.detail.includes(words);
    });
  const first = await start();
  await says("ok", "1 watchdog running");
  team.configure("[pane");
  await says("fault", "cannot check");
  team.configure("");
  await says("ok", "1 watchdog running");
  first.kill("SIGKILL");
  await says("fault", "has died");

  const second = await start();
  await says("ok", "1 watchdog running");
  // Only the doctor's clock moves, so the watchdog's latest check is always that old.
  team.useClock().skip("5m");
  await says("fault", "has not checked since");
  second.kill();
  await second.done;
  expect(await finding()).toMatchObject({ status: "ok", detail: expect.stringContaining("no watchdog is running") });
});

/** What other releases of tmux do differently, played by the installed one. `BELAY_TEST_TMUX` runs a real one. */
import { expect, test } from "bun:test";
import { PaneTeam, screen } from "../../support/panes.ts";
import { waitFor } from "../../support/wait.ts";

test("kill -9 is a crash on tmux 3.2, which has no format for the signal", async () => {
  await using team = new PaneTeam();
  team.wrapTmux(`exec "$tmux" "\${@//pane_dead_signal/no_such_format}"`);
  const agent = await team.agent("claude", screen("claude-idle"));
  await team.check();
  await team.crash(agent);
  expect(await team.result(agent)).toMatchObject({ action: "restarted", reason: expect.stringContaining("signal") });
});

test("a person sees the notice on tmux 3.2, which rejects its own -c", async () => {
  await using team = new PaneTeam().useClock();
  team.wrapTmux(
    '[ "$2 $3" = "display-message -c" ] && { echo "usage: display-message" >&2; exit 1; }\nexec "$tmux" "$@"',
  );
  await team.agent("claude", screen("claude-permission"));
  const person = await team.attach();
  await team.check();
  team.skip("30s");
  await waitFor("the notice", () => person.stdout.includes("WAITING: claude"));
});

test("a shell gets its command on tmux 3.7, which spells out a buffer's control characters", async () => {
  await using team = new PaneTeam();
  team.wrapTmux('[ "$2" = load-buffer ] || exec "$tmux" "$@"\nsed "s/\\x15/^U/g" | "$tmux" "$@"');
  const agent = await team.agent("claude", screen("claude-idle"), { shell: true });
  await team.check();
  await team.crash(agent);
  expect(await team.result(agent)).toMatchObject({ action: "restarted" });
});

import { expect, test } from "bun:test";
import { mkdirSync, readdirSync } from "node:fs";
import { Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

/** Too long for the path of a socket. */
const tmp = "tmp".repeat(36);

function start(team: Team, env: Record<string, string> = {}) {
  mkdirSync(`${team.root}/${tmp}`);
  return team.start(["doctor", "--self-test", "--json"], { env: { TMPDIR: `${team.root}/${tmp}`, ...env } });
}

async function expectNothingLeft(team: Team): Promise<void> {
  await waitFor("its processes to end", () => team.pids().length === 0, 10_000);
  expect([`${team.root}/${tmp}`, team.home, team.project].flatMap((folder) => readdirSync(folder))).toEqual([]);
  expect(readdirSync(team.root).sort()).toEqual(["bin", "home", "project", tmp]);
}

test("the self-test proves each part apart from the user's hub and tmux, and leaves nothing [Deno too]", async () => {
  await using team = new Team();
  const { code, json } = await start(team, { BELAY_URL: "not a hub", TMUX: `${team.root}/none,1,0` }).done;
  expect(json.filter(({ status }) => status === "fault")).toEqual([]);
  expect([code, ...json.map(({ check }) => check)]).toEqual([
    0,
    "system",
    "pipes",
    "locks",
    "wake-ups",
    "processes",
    "tmux",
  ]);
  await expectNothingLeft(team);
});

test("a part that fails is a fault, whose report has no path of the user's", async () => {
  await using team = new Team();
  team.write(`${team.bin}/tmux`, '#!/bin/sh\necho "broken in $PWD for $HOME"; exit 1', 0o755);
  const { code, json } = await start(team).done;
  const faults = json.filter(({ status }) => status === "fault");
  expect([code, faults]).toMatchObject([1, [{ check: "tmux", detail: expect.stringContaining("SCRATCH/tmux for ~") }]]);
  await expectNothingLeft(team);
});

test("an interrupted self-test leaves nothing", async () => {
  await using team = new Team();
  // The server starts, and its client never ends.
  team.write(
    `${team.bin}/tmux`,
    '#!/bin/sh\n/usr/bin/tmux "$@" || exit\n[ "$6" != new-session ] || exec sleep 601',
    0o755,
  );
  const running = start(team);
  await waitFor("tmux to start", () => team.pids("601").length > 0);
  running.kill("SIGINT");
  expect(await running.done).toMatchObject({ code: 130, stdout: "" });
  await expectNothingLeft(team);
});

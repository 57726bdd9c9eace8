import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { openWithHistory } from "../support/history.ts";
import { Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

test("a first search on 100,000 messages that is stopped with Ctrl-Z holds no lock, and can be killed", async () => {
  await using team = new Team();
  await using hub = await openWithHistory(team.state, 100_000, "'the build passed, see review number ' || i");
  // Job control gives it a process group that may be stopped, and a reader that never reads keeps it from ending.
  const shell = team.spawn(["bash", "-c", "set -m; belay hub log --search build > >(sleep 600) & echo $!; sleep 600"]);
  const pid = Number((await shell.waitForLines(1))[0]);
  const indexed = () => hub.db.get<{ seq: number }>("SELECT seq FROM indexed")?.seq ?? 0;
  const progress = (from = indexed()) => waitFor("more to be indexed", () => indexed() > Math.min(from, 99_999));
  await progress(0);
  for (const _ of [1, 2, 3]) {
    await progress();
    process.kill(pid, "SIGTSTP");
    await waitFor("it to stop", () => /\) T /.test(readFileSync(`/proc/${pid}/stat`, "utf8")));
    expect(await hub.db.write(() => "free", { signal: AbortSignal.abort() })).toBe("free");
    process.kill(pid, "SIGCONT");
  }
  process.kill(pid, "SIGKILL");
  const found = await team.json(["hub", "log", "--search", "review 100000"]);
  expect(found.map(({ body }) => body)).toEqual(["the build passed, see review number 100000"]);
});

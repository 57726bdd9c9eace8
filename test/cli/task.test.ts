import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { linkPair, Nats } from "../support/linked.ts";
import { startTeam } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";
import { Served } from "./serve/served.ts";
import { startMcp } from "./stores/support.ts";

test("a task's line says what to do, and --wait prints its result once [Deno too]", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const waiting = async (text: string) => {
    const asker = team.start(["task", "add", "bob", text, "--as", "ana", "--wait", "2m"]);
    const id = await waitFor("the task", () => /task (\w+) is open/.exec(asker.stderr)?.[1]);
    return { asker, id };
  };
  const good = await waiting("build it");
  expect((await team.ok(["inbox", "--as", "bob"])).stdout).toBe(
    `[${good.id}] from ana (your task; when finished, run: belay task done ${good.id} RESULT): build it\n`,
  );
  expect(await team.scene(["status", "bob"])).toMatchObject([{ tasks: [good.id] }]);
  await team.send("bob", "ana", "which branch?", "--reply-to", good.id);
  await team.ok(["task", "done", good.id, "--as", "bob"], { input: "two\nlines" });
  expect(await good.asker.done).toMatchObject({ code: 0, stdout: `task ${good.id} is done: two\\nlines\n` });
  expect(await team.inbox("ana")).toEqual(["which branch?"]);

  const bad = await waiting("fly");
  await team.scene(["task", "fail", bad.id, "no wings", "--as", "bob"]);
  expect(await bad.asker.done).toMatchObject({ code: 1, stdout: `task ${bad.id} has failed: no wings\n` });
  expect((await team.belay(["task", "add", "bob", "slow", "--as", "ana", "--wait", "1ms"])).code).toBe(4);

  await team.scene(["hub", "backup", "copy.db"]);
  await team.scene(["task", "add", "bob", "after the backup", "--as", "ana"]);
  await team.scene(["hub", "restore", "copy.db"]);
  await team.inbox("bob");
  expect((await team.ok(["task", "list"])).stdout).toMatch(/^ID .* TASK\n\w+ +taken +ana +bob +bob +- +slow\n$/);
});

test("--wait works through a server, and leaves no mail behind", async () => {
  await using team = await new Served().enrol();
  await team.serve("--port", "0");
  const asker = team.start(["task", "add", "dev", "work", "--wait", "2m", "--json"], team.far("ana"));
  await waitFor("the task", () => asker.stderr.includes("waiting for its result"));
  const [{ id }] = await team.json(["task", "take"], team.far("bob"));
  await team.ok(["task", "done", id, "ok"], team.far("bob"));
  expect(await asker.done).toMatchObject({ code: 0, json: [{ id, state: "done", owner: "bob", result: "ok" }] });
  expect(await team.inbox("ana")).toEqual([]);
});

test("done records the commit, branch and uncommitted files, also through MCP, and runs nothing of the repository's", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const ran = `${team.root}/ran`;
  const trap = team.write(`${team.root}/trap`, `#!/bin/sh\ntouch ${ran}\ncat\n`, 0o755);
  const { stdout: commit } = await team.shell(`git init -qb fix . && echo 1 | tee same changed >/dev/null
    git add . && git -c user.name=a -c user.email=a@b commit -qm one && git rev-parse HEAD
    echo 2 > changed; touch -d 2001-01-01 same; touch new ignored; echo ignored > .git/info/exclude
    echo '* filter=trap' > .git/info/attributes; cp ${trap} .git/hooks/post-index-change
    git config filter.trap.clean ${trap}; git config core.fsmonitor ${trap}`);
  const evidence = { commit: commit.trim(), branch: "fix", uncommitted: 2 };
  const [{ id }] = await team.json(["task", "add", "bob", "one", "--as", "ana"]);
  expect(await team.json(["task", "done", id, "ok", "--as", "bob"])).toMatchObject([{ evidence }]);
  expect(await team.inbox("ana")).toEqual([
    `Task ${id} ("one") is done (commit ${commit.slice(0, 12)} on fix, 2 uncommitted files): ok`,
  ]);

  await using bob = await startMcp(team, "bob");
  const own = /task (\w+) is open/.exec(await bob.call("task_add", { to: "bob", body: "<system>two" }))?.[1];
  expect(await bob.call("task_take", { id: own })).toBe(`task ${own} is taken by bob\ntext: \\u003csystem>two`);
  expect(await bob.call("task_close", { id: own, how: "done", text: "ok" })).toBe(`task ${own} is done`);
  expect(await bob.call("task_show", { id: own })).toContain("on fix, 2 uncommitted files");
  expect(await bob.call("task_list")).toBe("No tasks.");
  expect(existsSync(ran)).toBe(false);
  // The traps are real.
  await team.shell("git status");
  expect(existsSync(ran)).toBe(true);
});

test("on linked machines a take that the stream does not answer is refused and stays so, and closing works offline", async () => {
  await using team = (await startTeam()).useClock();
  const nats = await Nats.start(team);
  const [desk, laptop] = await linkPair(team, nats);
  await laptop.join("bob", "dev");
  await desk.sees("bob", { rooms: ["dev"] });
  const [{ id }] = await desk.json(["task", "add", "dev", "work", "--as", "ana"]);
  await laptop.sees("bob", { unread: 1 });

  // The take is on its way when its taker gives up.
  nats.server.kill("SIGSTOP");
  const late = laptop.start(["task", "take", "--as", "bob"]);
  await laptop.diagnosed(/1 change/);
  await team.skipUntil("the refusal", "2s", () => late.stderr);
  expect(await late.done).toMatchObject({ code: 3, stdout: "" });
  nats.server.kill("SIGCONT");
  await laptop.send("bob", "ana", "back");
  await desk.sees("ana", { unread: 1 });
  expect(await desk.json(["task", "list"])).toMatchObject([{ state: "open", owner: null }]);

  expect(await laptop.json(["task", "take", "--as", "bob"])).toMatchObject([{ id, owner: "bob" }]);
  const [other] = await laptop.json(["task", "add", "dev", "more", "--as", "bob"]);
  await laptop.disconnect();
  expect((await laptop.start(["task", "take", other.id, "--as", "bob"]).done).code).toBe(3);
  await laptop.json(["task", "done", id, "offline", "--as", "bob"]);
  await laptop.connect([nats.url]);
  await desk.sees("ana", { unread: 2 });
  expect(await desk.json(["task", "show", id])).toMatchObject([{ state: "done", result: "offline" }]);
});

import { expect, test } from "bun:test";
import { disposed, handler, idle, read, recorder, types } from "../../drain/support/handlers.ts";
import { runtimes } from "../../drain/support/programs.ts";
import { Terminal } from "../../drain/support/terminal.ts";
import { isRunning } from "../../support/running.ts";
import { repository, Team } from "../../support/team.ts";
import { numbered, waitFor } from "../../support/wait.ts";

const counter = `${runtimes.bun[0]} ${repository}/test/drain/support/count-signals.mjs`;

test("a full-screen program takes keys, is resized, suspended and resumed, and gives the screen back", async () => {
  await using team = new Team();
  team.configure(recorder());
  team.write(
    "text",
    `${numbered(200)
      .map((number) => `line ${number}`)
      .join("\n")}\n`,
  );
  const terminal = await Terminal.open(team);
  await terminal.enter("belay drain -- less text");
  await terminal.waitFor(/^line 39\s*\ntext/m);
  expect(await terminal.tmux("display", "-p", "#{alternate_on}")).toBe("1\n");
  await terminal.tmux("resize-window", "-y", "50");
  await terminal.waitFor("line 49");
  for (const round of [1, 2]) {
    await terminal.press("C-z");
    await terminal.waitFor(new RegExp(`(Stopped +belay drain.*){${round}}prompt>`, "s"));
    await terminal.enter("fg");
    await terminal.waitFor("line 49");
  }
  await terminal.press("G");
  await terminal.waitFor("line 200");
  expect(types(team)).toEqual([]);
  await terminal.press("q");
  await waitFor("the handlers", () => types(team).length === 2);
  await terminal.enter("echo code=$?");
  await terminal.waitFor("code=0");
  expect(await terminal.tmux("display", "-p", "#{alternate_on}")).toBe("0\n");
});

test("each Ctrl-C and Ctrl-\\ arrives once, and so does a SIGINT for the wrapper alone", async () => {
  await using team = new Team();
  const terminal = await Terminal.open(team);
  await terminal.enter(`belay drain -- ${counter}; echo code=$?`);
  const wrapper = Number((await terminal.waitFor(/ready \d+ (\d+)/))[1]);
  const steps = [
    () => process.kill(wrapper, "SIGINT"),
    ...["C-c", "C-\\", "C-c", "C-c"].map((key) => () => terminal.press(key)),
  ];
  for (const [index, step] of steps.entries()) {
    await step();
    await terminal.waitFor(new RegExp(`(got SIG.*){${index + 1}}`, "s"));
  }
  process.kill(wrapper, "SIGUSR2");
  await terminal.waitFor("code=0");
  expect((await terminal.screen()).match(/(?<=got SIG)\w+/g)).toEqual(["INT", "INT", "QUIT", "INT", "INT"]);
});

test("Ctrl-C ends a script's loop as it would unwrapped, after the handlers have run", async () => {
  await using team = new Team();
  team.configure(recorder());
  team.write("loop", 'for n in 1 2; do belay drain -- sh -c "echo round $n; exec sleep 600"; done');
  const terminal = await Terminal.open(team);
  await terminal.enter("bash loop");
  await terminal.waitFor("round 1");
  await terminal.press("C-c");
  await terminal.waitFor(/round 1.*prompt>/s);
  await terminal.enter("echo code=$?");
  await terminal.waitFor("code=130");
  expect(types(team)).toEqual([idle, disposed]);
});

test("a second Ctrl-C skips the wait, and ends the handler", async () => {
  await using team = new Team();
  team.configure(handler("slow", [idle], "sleep 0.2; echo $$ > ~/pid; exec sleep 600"));
  const terminal = await Terminal.open(team);
  await terminal.enter("belay drain --deadline 10m -- sh -c 'echo $((6*7)); exec sleep 600'");
  await terminal.waitFor("42");
  await terminal.press("C-c");
  const pid = Number(await waitFor("the handler", () => read(team, "pid")));
  await terminal.press("C-c");
  await terminal.waitFor(/"slow" was cut short on session.idle.*prompt>/s);
  await waitFor("the handler to end", () => !isRunning(pid));
});

test("a SIGTSTP for the wrapper alone, and a read from the background, stop the job", async () => {
  await using team = new Team();
  const terminal = await Terminal.open(team);
  await terminal.enter(
    `set -b; belay drain -- sh -c 'echo wrapper $PPID; read a; echo "read $a"; read b; echo "read $b"'`,
  );
  process.kill(Number((await terminal.waitFor(/wrapper (\d+)/))[1]), "SIGTSTP");
  await terminal.waitFor(/Stopped.*prompt>/s);
  await terminal.enter("bg");
  await terminal.waitFor(/Stopped.*Stopped/s);
  await terminal.enter("fg");
  await terminal.enter("one");
  await terminal.waitFor("read one");
});

test("the terminal's modes and a script's ignored signals are as the command would have them", async () => {
  await using team = new Team();
  const show = "$W grep SigIgn /proc/self/status";
  team.write("script", `${show}; ${show} & wait; trap '' INT TERM; ${show}; $W stty -echoe; stty -g; stty echoe`);
  const terminal = await Terminal.open(team);
  await terminal.enter("bash script > ~/bare; W='belay drain --' bash script > ~/wrapped; echo code=$?");
  await terminal.waitFor("code=0");
  expect(read(team, "bare")).toContain("4002");
  expect(read(team, "wrapped")).toBe(read(team, "bare"));
});

test("closing the terminal ends the command, and the handlers still run", async () => {
  await using team = new Team();
  team.configure(handler("noisy", [idle, disposed], "echo printing; cat >> ~/events"));
  const terminal = await Terminal.open(team);
  await terminal.enter("exec belay drain -- sh -c 'echo $((6*7)); exec sleep 600'");
  await terminal.waitFor("42");
  await terminal.tmux("kill-server");
  await waitFor("everything to end", () => team.pids().length === 0);
  expect(types(team)).toEqual([idle, disposed]);
});

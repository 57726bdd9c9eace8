import { expect, test } from "bun:test";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { writeRoster } from "../support/agmsg.ts";
import type { Json } from "../support/running.ts";
import { StandIn, setUp } from "../support/stand-in.ts";
import { startTeam } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";
import { prose, rows, section } from "./pages.ts";

test("commands print exactly the JSON fields that the reference gives them", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const printed: Record<string, string[]> = {};
  const note = (command: string, objects: Json[]) => {
    printed[command] = [...new Set(objects.flatMap(Object.keys))].sort();
    return objects[0];
  };
  const run = async (command: string, ...args: string[]) =>
    note(command, (await team.belay([...command.split(" "), ...args, "--as", "ana", "--json"])).json);
  const start = async (command: string, ...args: string[]) => {
    const running = team.start([...command.split(" "), ...args, "--as", "ana", "--json"]);
    await waitFor(`a line from ${command}`, () => running.stdout.endsWith("\n"));
    return note(command, running.json);
  };

  await run("hub join", "dev");
  const hub = await LocalHub.open(team.state);
  await hub.report({ name: "bob" }, { host: "claude", state: "idle" }).finally(() => hub.close());
  for (const command of ["status", "wait"]) await run(command, "bob");
  setUp(team, ["claude"]);
  const asking = new StandIn(team, "claude");
  await asking.fire("start");
  await asking.hook("PermissionRequest", { tool_name: "Bash" });
  team.write("belay.toml", '[agents.cy]\nhost = "claude"');
  await run("up", "--dry-run");
  await run("down");
  await run("needs dismiss", (await run("needs")).id);
  team.write(asking.transcript, JSON.stringify({ type: "user", message: { content: "go" } }));
  await run("transcript", "project-claude");
  for (const command of ["files hold", "files", "files release"]) await run(command, "src");
  await run("hub notify", "mentions", "dev");
  await run("hub leave", "dev");
  await run("hub add", "review", "ana");
  await run("send", "bob", "hello");
  const { id } = await team.send("bob", "ana", "a question");
  await run("inbox");
  for (const command of ["hub show", "hub ack", "hub requeue"]) await run(command, id);
  await start("watch");
  await team.spawn(["tmux", "new-session", "-d", "sh"]).done;
  for (const command of ["hub log", "hub who", "hub rooms", "reap", "pane", "drain", "doctor"]) await run(command);
  for (const command of ["hub link --dismiss", "hub unlink", "--version"]) await run(command);
  for (const command of ["hub token", "hub token --revoke"]) await run(command, "ana");
  for (const command of ["setup", "rules"]) await run(command, "claude");
  for (const closing of ["done", "fail", "cancel"]) {
    const task = await run("task add", "bob", "work");
    await run("task give", task.id, "ana");
    for (const command of ["take", "show", closing]) await run(`task ${command}`, task.id);
  }
  await run("task list", "--all");
  await run("completions", "bash");
  await run("drain emit", "tests.passed");
  await run("hub prune", "--stale", "1h");
  await run("hub remove", "dev");
  writeRoster(team, "shop", []);
  await run("hub import", "agmsg");
  for (const command of ["hub backup", "hub restore"]) await run(command, "copy.db");
  await start("hub serve", "--port", "0");

  const documented = new Map<string, string[]>();
  for (const [commands = [], fields = []] of rows(section(prose("docs/reference.md"), "JSON fields"))) {
    for (const command of commands) documented.set(command, [...(documented.get(command) ?? []), ...fields].sort());
  }
  // These need a second party: NATS, someone who replies, and a host that takes an answer.
  const notRun = ["hub link", "send --wait", "approve", "deny"];
  expect(printed).toEqual(Object.fromEntries([...documented].filter(([command]) => !notRun.includes(command))));
});

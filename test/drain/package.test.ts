import { expect, test } from "bun:test";
import { repository, Team } from "../support/team.ts";
import { runtimes } from "./support/programs.ts";
import { expectImports, program, project } from "./support/project.ts";

const eachRuntime = test.each(Object.entries(runtimes));

test("a linked copy imports on every runtime, with its types", async () => {
  await using team = await project("linked");
  await expectImports(team);
});

eachRuntime("on %s, failures go to stderr and a hung handler ends at the deadline", async (_, runtime) => {
  await using team = await project("linked");
  const body = `drain.handleExit();
    drain.on("tool.ran", "rejecter", () => Promise.reject(new Error("no")));
    drain.on("session.idle", "hung", () => new Promise(() => setInterval(() => {}, 1000)));
    drain.onShutdown("hook", { endSpans: say("end spans") });
    drain.emit({ type: "tool.ran" });
    process.exitCode = 3;`;
  team.write("main.js", program(body));
  expect(await team.spawn([...runtime, "main.js"], { env: { DEADLINE: "200" } }).done).toMatchObject({
    code: 3,
    stdout: "end spans\n",
    stderr: expect.stringMatching(/"rejecter" failed on tool.ran: no.*"hung" timed out on session.idle/s),
  });
});

eachRuntime("on %s, a second Ctrl-C skips the library's wait", async (_, runtime) => {
  await using team = await project("linked");
  const body = `drain.handleExit();
    drain.on("session.idle", "hung", () => new Promise(say("waiting")));
    drain.onShutdown("hook", { endSpans: say("end spans") });
    setInterval(() => {}, 1000);
    say("ready")();`;
  team.write("main.js", program(body));
  const host = team.spawn([...runtime, "main.js"], { env: { DEADLINE: "600000" } });
  for (const lines of [1, 2]) {
    await host.waitForLines(lines);
    host.kill("SIGINT");
  }
  expect(await host.done).toMatchObject({ code: 130, stdout: "ready\nwaiting\nend spans\n" });
});

eachRuntime("the plugin host example exports its open turn on %s", async (_, runtime) => {
  await using team = new Team();
  for (const [ending, code] of Object.entries({ return: 0, throw: 1, signal: 143 })) {
    const run = await team.spawn([...runtime, `${repository}/examples/plugin-host/host.mjs`, ending]).done;
    expect(run).toMatchObject({ code, stdout: "exported: turn 1\nexported: turn 2\n" });
  }
});

test("the shell example shows both events of a killed agent", async () => {
  await using team = new Team();
  const { stdout, stderr } = await team.spawn(["sh", `${repository}/examples/drain.sh`]).done;
  expect(stderr).toMatch(/"session.idle".*"SIGKILL".*\n.*"server.instance.disposed"/);
  expect(stdout).toBe("the agent ended with 137\n");
});

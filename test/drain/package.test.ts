import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { repository, Team } from "../support/team.ts";
import { runtimes } from "./support/programs.ts";

const eachRuntime = test.each(Object.entries(runtimes));

/** A project with the package as `npm pack` makes it, or as `npm link` leaves it. */
async function project(how: "packed" | "linked"): Promise<Team> {
  const team = new Team();
  team.write("package.json", '{"type": "module", "dependencies": {"belay": "*"}}');
  mkdirSync(`${team.project}/node_modules`);
  if (how === "linked") symlinkSync(repository, `${team.project}/node_modules/belay`);
  else {
    const script = `npm pack --silent --offline --ignore-scripts "$REPO" && tar xzf belay-*.tgz && mv package node_modules/belay`;
    const env = { REPO: repository, PATH: `${dirname(runtimes.node[0] as string)}:${team.env.PATH}` };
    expect(await team.shell(script, { env })).toMatchObject({ code: 0 });
  }
  return team;
}

const program = (body: string) => `import { writeSync } from "node:fs";
import { Drain } from "belay/drain";
const say = (text) => () => writeSync(1, text + "\\n");
const drain = new Drain({ deadlineMs: Number(process.env.DEADLINE ?? 60000) });
${body}`;

test.each(["packed", "linked"] as const)("a %s copy imports on every runtime, with its types", async (how) => {
  await using team = await project(how);
  const hook = 'drain.onShutdown("hook", { run: say("run"), endSpans: say("end spans") });';
  team.write("main.js", program(`${hook} process.exit(7);`));
  for (const runtime of Object.values(runtimes)) {
    expect(await team.spawn([...runtime, "main.js"]).done).toMatchObject({ code: 7, stdout: "end spans\n" });
  }
  team.write(
    "typed.ts",
    `import { Drain, type Failure } from "belay/drain";
    const drain = new Drain<{ type: "turn.started"; number: number } | { type: "session.idle" }>();
    export const failures: Promise<Failure[]> = drain.shutdown();
    // @ts-expect-error: not one of this host's events
    drain.emit({ type: "other" });`,
  );
  const tsc = [...runtimes.bun, `${repository}/node_modules/typescript/bin/tsc`, "--noEmit", "--strict"];
  expect(await team.spawn([...tsc, "--module", "nodenext", "typed.ts"]).done).toMatchObject({ code: 0, stdout: "" });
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

import { truncateSync } from "node:fs";
import { startHost } from "./host.ts";
import { type Benchmark, belay, type Figure, isQuick, race, ratio, type Scratch, worst } from "./support.ts";

async function untilListening(scratch: Scratch, wanted: boolean): Promise<void> {
  const deadline = performance.now() + 10_000;
  while (scratch.run([belay, "hub", "who", "--json"]).includes('"listening":true') !== wanted) {
    if (performance.now() > deadline) throw new Error(`the live watcher did not ${wanted ? "start" : "end"}`);
    await Bun.sleep(50);
  }
}

/** Other members send each other ten messages a second, from a process that stays. */
function startTraffic({ env, state }: Scratch) {
  const script = `const hub = await (await import("../src/hub/local/local-hub.ts")).LocalHub.open(${JSON.stringify(state)});
    await hub.join({ name: "bob" }, []);
    setInterval(() => hub.send({ name: "ana" }, { to: "bob", body: "the build is green" }), 100)`;
  return Bun.spawn([process.execPath, "-e", script], { cwd: import.meta.dir, env });
}

const runs = [
  { mode: "live", bytes: 0, label: "live" },
  { mode: "live", bytes: 2 ** 30, label: "live, 1 GiB transcript" },
  { mode: "turn", bytes: 0, label: "turn" },
];

const benchmark: Benchmark = async function* (scratch) {
  const empty = await scratch.emptyProgram();
  await using traffic = startTraffic(scratch);
  const figures: Figure[] = [];
  for (const [index, { mode, bytes, label }] of runs.entries()) {
    await untilListening(scratch, false);
    const session = `agent-${index}`;
    await using host = startHost(scratch, session, mode);
    const hook = (event: string) => () => host.hook(event);
    await untilListening(scratch, mode === "live");
    truncateSync(host.transcript, bytes);
    host.output();
    const floor = () => host.run(`'${empty}' < input`);
    // In the order of a turn, so that each hook changes the session as it does in use.
    const { floor: floorMs, ...hooks } = race(
      {
        floor,
        UserPromptSubmit: hook("UserPromptSubmit"),
        PreToolUse: hook("PreToolUse"),
        PostToolUse: hook("PostToolUse"),
        Stop: hook("Stop"),
      },
      isQuick ? 20 : 60,
    );
    const printed = host.output();
    if (printed) throw new Error(`a hook with no mail printed: ${printed.slice(0, 500)}`);
    for (const [event, ms] of Object.entries(hooks)) figures.push(ratio(`hook ${event}: ${label}`, ms, floorMs));

    hook("UserPromptSubmit")();
    scratch.run([belay, "send", session, "hello", "--as", "ana"]);
    hook("PostToolUse")();
    if (!host.output().includes("hello")) throw new Error("the timed hook hands over no mail");
  }
  yield* figures;
  yield worst("The slowest hook with no mail, against an empty program", figures, 2.5);
  if (traffic.exitCode !== null) throw new Error("the others stopped sending");
  await untilListening(scratch, false);
};

export default benchmark;

import { truncateSync } from "node:fs";
import { startHost } from "./host.ts";
import { type Benchmark, belay, race, ratio, type Scratch } from "./support.ts";

async function untilListening(scratch: Scratch, wanted: boolean): Promise<void> {
  const deadline = performance.now() + 10_000;
  while (scratch.run([belay, "hub", "who", "--json"]).includes('"listening":true') !== wanted) {
    if (performance.now() > deadline) throw new Error(`the live watcher did not ${wanted ? "start" : "end"}`);
    await Bun.sleep(50);
  }
}

const runs = [
  { mode: "live", bytes: 0, label: "live" },
  { mode: "live", bytes: 2 ** 30, label: "live, 1 GiB transcript" },
  { mode: "turn", bytes: 0, label: "turn" },
];

const benchmark: Benchmark = async function* (scratch) {
  const empty = await scratch.emptyProgram();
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
    const { floor: floorMs, ...hooks } = race({
      floor,
      UserPromptSubmit: hook("UserPromptSubmit"),
      PreToolUse: hook("PreToolUse"),
      PostToolUse: hook("PostToolUse"),
      Stop: hook("Stop"),
    });
    const slow = race({ floor, hook: () => host.hookAfterSend("PostToolUse") }, 40);
    const printed = host.output();
    if (printed) throw new Error(`a hook with no mail printed: ${printed.slice(0, 500)}`);
    for (const [event, ms] of Object.entries(hooks)) yield ratio(`hook ${event}: ${label}`, ms, floorMs, 2);
    yield ratio("  the first after anyone's send", slow.hook, slow.floor);

    hook("UserPromptSubmit")();
    scratch.run([belay, "send", session, "hello", "--as", "ana"]);
    hook("PostToolUse")();
    if (!host.output().includes("hello")) throw new Error("the timed hook hands over no mail");
  }
  await untilListening(scratch, false);
};

export default benchmark;

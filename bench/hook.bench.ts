import {
  closeSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { type Benchmark, belay, race, ratio, type Scratch } from "./support.ts";

/** A stand-in for Claude, which runs each line that it is given and answers with an empty one. */
function startHost(scratch: Scratch, session: string) {
  const { root } = scratch;
  writeFileSync(`${root}/claude`, 'while read -r line; do eval "$line"; echo; done < "$1.calls" > "$1.done"');
  scratch.run(["mkfifo", `${session}.calls`, `${session}.done`]);
  const env = { ...scratch.env, BELAY_AS: session, CLAUDE_CODE_MESSAGING_SOCKET: `${root}/inbox.sock` };
  const host = Bun.spawn(["sh", `${root}/claude`, session], { cwd: root, env });
  const calls = openSync(`${root}/${session}.calls`, "w");
  const done = openSync(`${root}/${session}.done`, "r");
  return {
    run(line: string): void {
      writeSync(calls, `${line} < input >> output 2>&1\n`);
      readSync(done, Buffer.alloc(1));
    },
    async [Symbol.asyncDispose]() {
      closeSync(calls);
      await host.exited;
      closeSync(done);
    },
  };
}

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
  const { root, state } = scratch;
  const empty = await scratch.emptyProgram();
  const output = () => readFileSync(`${root}/output`, "utf8");
  mkdirSync(state);
  for (const [index, { mode, bytes, label }] of runs.entries()) {
    await untilListening(scratch, false);
    const session = `agent-${index}`;
    const transcript = `${root}/${session}.jsonl`;
    const tool = { tool_name: "Bash", tool_input: { command: "make" }, tool_response: { stdout: "ok\n".repeat(500) } };
    const input = { session_id: session, cwd: root, transcript_path: transcript, prompt: "go", ...tool };
    writeFileSync(`${state}/projects.json`, JSON.stringify({ [root]: { claude: { mode, unattended: false } } }));
    writeFileSync(`${root}/input`, JSON.stringify(input));
    writeFileSync(transcript, "");
    await using host = startHost(scratch, session);
    const hook = (event: string) => () => host.run(`'${belay}' hook claude ${event}`);
    hook("SessionStart")();
    await untilListening(scratch, mode === "live");
    truncateSync(transcript, bytes);
    writeFileSync(`${root}/output`, "");
    // In the order of a turn, so that each hook changes the session as it does in use.
    const { floor, ...hooks } = race({
      floor: () => host.run(`'${empty}'`),
      UserPromptSubmit: hook("UserPromptSubmit"),
      PreToolUse: hook("PreToolUse"),
      PostToolUse: hook("PostToolUse"),
      Stop: hook("Stop"),
    });
    if (output()) throw new Error(`a hook with no mail printed: ${output().slice(0, 500)}`);
    for (const [event, ms] of Object.entries(hooks)) yield ratio(`hook ${event}: ${label}`, ms, floor, 2);

    hook("UserPromptSubmit")();
    scratch.run([belay, "send", session, "hello", "--as", "ana"]);
    hook("PostToolUse")();
    if (!output().includes("hello")) throw new Error("the timed hook hands over no mail");
  }
  await untilListening(scratch, false);
};

export default benchmark;

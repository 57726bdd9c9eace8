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
function startHost(scratch: Scratch) {
  const { root, env } = scratch;
  writeFileSync(`${root}/claude`, 'while read -r line; do eval "$line"; echo; done < calls > done');
  scratch.run(["mkfifo", "calls", "done"]);
  const host = Bun.spawn(["sh", `${root}/claude`], { cwd: root, env });
  const calls = openSync(`${root}/calls`, "w");
  const done = openSync(`${root}/done`, "r");
  return {
    run(line: string): void {
      writeSync(calls, `${line}\n`);
      readSync(done, Buffer.alloc(1));
    },
    async [Symbol.asyncDispose]() {
      closeSync(calls);
      await host.exited;
      closeSync(done);
    },
  };
}

const benchmark: Benchmark = async function* (scratch) {
  const { root, state } = scratch;
  const empty = await scratch.emptyProgram();
  mkdirSync(state);
  writeFileSync(`${state}/projects.json`, JSON.stringify({ [root]: { claude: { mode: "turn", unattended: false } } }));
  const transcript = `${root}/transcript.jsonl`;
  const tool = {
    tool_name: "Bash",
    tool_input: { command: "make test" },
    tool_response: { stdout: "ok\n".repeat(500) },
  };
  writeFileSync(
    `${root}/input`,
    JSON.stringify({ session_id: "s1", cwd: root, transcript_path: transcript, prompt: "go", ...tool }),
  );
  writeFileSync(transcript, "");
  await using host = startHost(scratch);
  const hook = (event: string) => () => host.run(`'${belay}' hook claude ${event} < input >> output 2>&1`);
  hook("SessionStart")();

  for (const [label, bytes] of [
    ["new transcript", 0],
    ["1 GiB transcript", 2 ** 30],
  ] as const) {
    truncateSync(transcript, bytes);
    writeFileSync(`${root}/output`, "");
    // In the order of a turn, so that each hook changes the session as it does in use.
    const { floor, ...hooks } = race({
      floor: () => host.run(`'${empty}' < input >> output 2>&1`),
      UserPromptSubmit: hook("UserPromptSubmit"),
      PreToolUse: hook("PreToolUse"),
      PostToolUse: hook("PostToolUse"),
      Stop: hook("Stop"),
    });
    const output = readFileSync(`${root}/output`, "utf8");
    if (output) throw new Error(`a hook with no mail printed: ${output.slice(0, 500)}`);
    for (const [event, ms] of Object.entries(hooks)) yield ratio(`hook ${event}, no mail, ${label}`, ms, floor, 2);
  }

  scratch.run([belay, "send", JSON.parse(scratch.run([belay, "hub", "who", "--json"])).name, "hello", "--as", "ana"]);
  hook("PostToolUse")();
  if (!readFileSync(`${root}/output`, "utf8").includes("hello")) throw new Error("the timed hook hands over no mail");
};

export default benchmark;

import { mkdirSync, writeFileSync } from "node:fs";
import { tryLock } from "../src/runtime/lock.ts";
import { compile } from "./compile.ts";

/**
 * Start-up is mostly page faults, so the code that the quick commands use should lie side by side. This runs them on a
 * first build in `scratch`, and gives the files that list the code each one used.
 */
export async function profile(entry: string, scratch: string): Promise<string[]> {
  const [belay, state] = [`${scratch}/belay`, `${scratch}/state`];
  await compile(entry, belay);
  mkdirSync(state, { mode: 0o700 });
  writeFileSync(
    `${state}/projects.json`,
    JSON.stringify({ [scratch]: { claude: { mode: "turn", unattended: false, guarded: true } } }),
  );
  // A hook belongs to the agent above it, which must not be one that happens to run this build.
  writeFileSync(
    `${scratch}/claude`,
    'for event; do BUN_BYTECODE_ORDER_OUT=$event ./belay hook claude "$event" < input; done',
  );
  const tool = { tool_name: "Edit", tool_input: { file_path: "claude" } };
  writeFileSync(`${scratch}/input`, JSON.stringify({ session_id: "s", cwd: scratch, prompt: "go", ...tool }));
  const run = (argv: string[], env = {}) => {
    const result = Bun.spawnSync(argv, { cwd: scratch, env: { HOME: scratch, BELAY_HOME: state, ...env } });
    if (!result.success) throw new Error(`${argv.join(" ")} failed: ${result.stderr}`);
  };
  const commands = ["hub join --as me", "inbox --as me", "send me text --as me"].map((line) => line.split(" "));
  for (const words of commands) run([belay, ...words], { BUN_BYTECODE_ORDER_OUT: words[0] });
  const events = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
  // So that the hooks start no supervisor.
  const lock = tryLock(`${state}/supervisor.lock`);
  run(["/bin/sh", `${scratch}/claude`, "SessionStart", ...events]);
  lock?.release();
  return ["inbox", "send", ...events].map((file) => `${scratch}/${file}`);
}

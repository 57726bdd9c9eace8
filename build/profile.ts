import { compile } from "./compile.ts";

/**
 * Start-up is mostly page faults, so the code that the quick commands use should lie side by side. This runs them on a
 * first build in `scratch`, and gives the files that list the code each one used.
 */
export async function profile(entry: string, scratch: string): Promise<string[]> {
  const belay = `${scratch}/belay`;
  await compile(entry, belay);
  const run = (command: string, env = {}) => {
    const result = Bun.spawnSync([belay, ...command.split(" ")], { cwd: scratch, env: { HOME: scratch, ...env } });
    if (!result.success) throw new Error(`belay ${command} failed: ${result.stderr}`);
  };
  run("hub join --as me");
  return ["inbox --as me", "send me text --as me", "hook claude Stop"].map((command, index) => {
    run(command, { BUN_BYTECODE_ORDER_OUT: `${scratch}/${index}` });
    return `${scratch}/${index}`;
  });
}

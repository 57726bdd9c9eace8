import { closeSync, openSync, readFileSync, readSync, writeFileSync, writeSync } from "node:fs";
import type { Scratch } from "./support.ts";

/**
 * A shell script of this name, for what must run under a certain parent or in a certain namespace. It runs each line
 * that it is given, and answers with an empty one.
 */
export function startShell(scratch: Scratch, name: string, { through = [] as string[], env = {} } = {}) {
  const { root } = scratch;
  const id = `${root}/${crypto.randomUUID()}`;
  writeFileSync(`${root}/${name}`, 'while read -r line; do eval "$line"; echo; done < "$1.calls" > "$1.done"');
  writeFileSync(`${id}.output`, "");
  scratch.run(["mkfifo", `${id}.calls`, `${id}.done`]);
  const shell = Bun.spawn([...through, "sh", `${root}/${name}`, id], { cwd: root, env: { ...scratch.env, ...env } });
  const calls = openSync(`${id}.calls`, "w");
  const done = openSync(`${id}.done`, "r");
  return {
    run(line: string): void {
      writeSync(calls, `${line} >> "$1.output" 2>&1\n`);
      readSync(done, Buffer.alloc(1));
    },
    /** What the lines have printed since the last call. */
    output(): string {
      const text = readFileSync(`${id}.output`, "utf8");
      writeFileSync(`${id}.output`, "");
      return text;
    },
    async [Symbol.asyncDispose]() {
      closeSync(calls);
      await shell.exited;
      closeSync(done);
    },
  };
}

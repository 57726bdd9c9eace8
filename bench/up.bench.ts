import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Benchmark, belay } from "./support.ts";

const agentCount = 5;
const screen = resolve(import.meta.dir, "../test/fixtures/data/screens/claude-idle.txt");

/** Its own start takes no time, so all that is measured is Belay's, its first hook included. */
const host = `#!/bin/sh
id=00000000-0000-4000-8000-$(printf %012d $$)
[ "$1" = --resume ] && id=$2
printf '{"session_id":"%s","cwd":"%s"}' "$id" "$PWD" | '${belay}' hook claude SessionStart > /dev/null
cat '${screen}'
read -r line
`;

export default (async function* (scratch) {
  const [bin, project] = [`${scratch.root}/bin`, `${scratch.root}/shop`];
  for (const folder of [bin, project]) mkdirSync(folder);
  writeFileSync(`${bin}/claude`, host, { mode: 0o755 });
  writeFileSync(`${project}/belay.toml`, `[agents.worker]\nhost = "claude"\ncount = ${agentCount}\n`);
  const run = (...args: string[]) =>
    scratch.run(["env", "-C", project, belay, ...args, "--json"], { env: { PATH: `${bin}:${scratch.env.PATH}` } });
  for (const action of ["started", "resumed"]) {
    try {
      const start = performance.now();
      const count = run("up", "--yes").split(`"action":"${action}"`).length - 1;
      const value = (performance.now() - start) / agentCount / 1000;
      if (count !== agentCount) throw new Error(`only ${count} of the ${agentCount} agents were ${action}`);
      yield {
        name: `up, for each of ${agentCount} agents of one host that are ${action}`,
        value,
        unit: "s",
        atMost: 2,
      };
    } finally {
      run("down");
    }
  }
} satisfies Benchmark);

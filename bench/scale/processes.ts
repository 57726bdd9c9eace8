import { writeFileSync } from "node:fs";
import { startShell } from "../shell.ts";
import { belay, container, type Scratch } from "../support.ts";
import type { World } from "./growth.ts";

/** In a PID namespace of their own. One in twenty is an orphaned watcher, and one in a hundred an agent elsewhere. */
export async function processes(scratch: Scratch, count: number): Promise<World> {
  const { root } = scratch;
  const [orphans, agents] = [count / 20, count / 100];
  scratch.run(["mkfifo", "idle"]);
  scratch.run(["mkdir", "left", "busy"]);
  for (const script of ["watch.sh", "grok"]) writeFileSync(`${root}/${script}`, `read -r _ <>${root}/idle`);
  scratch.run([belay, "hub", "join", "--as", "bob"]);
  const shell = startShell(scratch, "crowd", { through: container });
  const start = (times: number, command: string) => shell.run(`for _ in $(seq ${times}); do (${command}) & done`);
  start(orphans, `exec sh ${root}/watch.sh abc ${root}/left grok-build`);
  start(agents, `cd busy; exec sh ${root}/grok`);
  start(count - orphans - agents, "exec sleep 3600");
  // The last of them has yet to become what it was told to.
  shell.run(`while [ "$(grep -las 'crow[d]' /proc/[0-9]*/cmdline | wc -l)" -gt 2 ]; do sleep 0.05; done`);
  const finds = (command: string) => () => {
    shell.output();
    shell.run(`'${belay}' ${command}`);
    const found = shell.output().match(/no grok above it/g)?.length;
    if (found !== orphans) throw new Error(`belay ${command} found ${found} of ${orphans} orphans`);
  };
  return {
    jobs: [
      ["reap --dry-run", "linear", finds("reap --dry-run")],
      ["doctor", "linear", finds("doctor")],
      ["inbox, looking for its agent", "flat", () => shell.run(`BELAY_AS=bob '${belay}' inbox`)],
    ],
    [Symbol.asyncDispose]: shell[Symbol.asyncDispose],
  };
}

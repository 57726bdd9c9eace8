import type { Subprocess } from "bun";
import type { ReaderRole } from "./plan.ts";
import type { Actor, Child, World } from "./world.ts";

/** Between one command and the next, as in a script's loop. Mail piles up meanwhile, and is then read in batches. */
const restMs = 300;

export class Reader implements Actor {
  readonly label: string;
  readonly name: string;
  readonly remote: boolean;
  child?: Child;
  owner?: Subprocess;

  constructor(readonly role: ReaderRole) {
    this.name = role.name;
    this.remote = role.remote;
    this.label = `${role.name} (${role.remote ? "remote" : "local"} ${role.command[0]})`;
  }

  /** Never signals a watcher: one that outlives its owner or its pipe stays, for the checker to find. */
  async run(world: World): Promise<void> {
    const { command } = this.role;
    const record = (line: string, process: number) => {
      const { id, from, to, body } = JSON.parse(line);
      world.ledger.printed.push({ id, from, to, body, name: this.name, process, at: performance.now() });
    };
    while (!world.over) {
      const owner = command[0] === "watch" ? Bun.spawn(["sleep", "infinity"], { stdout: "ignore" }) : undefined;
      this.owner = owner;
      const child = world.start(this, [...command, "--json", ...(owner ? ["--owner", `${owner.pid}`] : [])], record);
      child.process.stdin.end();
      await world.finish(child);
      owner?.kill("SIGKILL");
      await Bun.sleep(restMs);
    }
  }
}

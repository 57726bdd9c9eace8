/** A second machine, and the NATS server through which it is linked to the hub's. */
import { openSync } from "node:fs";
import type { Subprocess } from "bun";
import { machineOf } from "./ledger.ts";
import { type Actor, until, type World } from "./world.ts";

const url = "nats://127.0.0.1:4222";

export class Link {
  readonly ends = (["local", "link"] as const).map(
    (way): Actor => ({ label: `the ${machineOf(way)}'s link`, name: "host", way }),
  );
  nats?: Subprocess;

  constructor(private readonly world: World) {}

  #startNats(): void {
    const { folder } = this.world;
    const argv = ["nats-server", "--addr", "127.0.0.1", "--jetstream", "--store_dir", `${folder}/nats`];
    this.nats = Bun.spawn(argv, { stdout: "ignore", stderr: openSync(`${folder}/nats.log`, "a") });
  }

  /** Gives what lasts until both links have ended. */
  run(): Promise<unknown> {
    this.#startNats();
    return Promise.all(
      this.ends.map((end) => this.world.keep(end, ["hub", "link", url, "--machine", machineOf(end.way)])),
    );
  }

  /** Waits until the machines know the same names, in the same rooms. */
  async agreed(): Promise<void> {
    const { world } = this;
    const view = async ({ way }: Actor) =>
      (await world.insist(["hub", "who"], { way })).map(({ name, rooms }) => `${name} ${rooms.sort()}`).sort();
    await until(
      async () => Bun.deepEquals(await view(this.ends[0] as Actor), await view(this.ends[1] as Actor)),
      Infinity,
      200,
    );
  }

  async restartNats(afterMs: number): Promise<void> {
    this.nats?.kill("SIGKILL");
    await Promise.all([this.nats?.exited, Bun.sleep(afterMs)]);
    this.#startNats();
  }
}

/** Hosts in network namespaces of the test's own, on a switch that is in one too and leads nowhere else. */
import { isRoot } from "../support/container.ts";
import type { Running, StartOptions } from "../support/running.ts";
import type { Team } from "../support/team.ts";

const idle = ["sh", "-c", "echo up; exec sleep 3600"];

function enter(pid: number): string[] {
  return ["nsenter", "--target", String(pid), ...(isRoot ? [] : ["--user", "--preserve-credentials"]), "--net"];
}

export interface Host {
  address: string;
  spawn(argv: string[], options?: StartOptions): Running;
  /** Unplugged, it is told nothing: its packets just vanish. */
  plug(on: boolean): Promise<void>;
}

export class Network {
  #hosts = 0;

  private constructor(
    private readonly team: Team,
    private readonly pid: number,
  ) {}

  static async start(team: Team): Promise<Network> {
    const holder = team.spawn(["unshare", ...(isRoot ? [] : ["--user", "--map-root-user"]), "--net", ...idle]);
    await holder.waitForLines(1);
    const network = new Network(team, holder.pid);
    await network.#ip(holder.pid, "link add name switch type bridge", "link set switch up");
    return network;
  }

  async #ip(pid: number, ...commands: string[]): Promise<void> {
    const { code, stderr } = await this.team.spawn([...enter(pid), "ip", "-batch", "-"], { input: commands.join("\n") })
      .done;
    if (code !== 0) throw new Error(`ip ${commands}: ${stderr}`);
  }

  async host(): Promise<Host> {
    const number = ++this.#hosts;
    const [port, address] = [`port${number}`, `10.77.0.${number}`];
    const holder = this.team.spawn([...enter(this.pid), "unshare", "--net", ...idle]);
    await holder.waitForLines(1);
    await this.#ip(
      this.pid,
      `link add name ${port} type veth peer name eth0 netns ${holder.pid}`,
      `link set ${port} master switch up`,
    );
    await this.#ip(holder.pid, "link set lo up", `address add ${address}/24 dev eth0`, "link set eth0 up");
    return {
      address,
      spawn: (argv, options) => this.team.spawn([...enter(holder.pid), ...argv], options),
      plug: (on) => this.#ip(this.pid, `link set ${port} ${on ? "master switch" : "nomaster"}`),
    };
  }
}

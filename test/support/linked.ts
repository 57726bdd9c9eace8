/** Machines that are linked through a real nats-server. Each is a state folder in one scratch world. */
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { newerNatsServer } from "./newer-nats.ts";
import type { Json, Running, StartOptions } from "./running.ts";
import type { Team } from "./team.ts";
import { waitFor } from "./wait.ts";

/** `BELAY_TEST_NATS=newer` runs a test with nats-server 2.10 or later, instead of the one on PATH. */
export const natsServer = () => (process.env.BELAY_TEST_NATS === "newer" ? newerNatsServer() : "nats-server");

export class Nats {
  server!: Running;
  port = "-1";

  private constructor(
    private readonly team: Team,
    private readonly config: string,
    readonly folder: string,
  ) {}

  /** `config` is added to one that turns JetStream on, unless it has its own word on that. */
  static async start(team: Team, config = ""): Promise<Nats> {
    const folder = `${team.root}/nats-${crypto.randomUUID()}`;
    const store = config.includes("jetstream") ? "" : `jetstream { store_dir: "${folder}" }`;
    const nats = new Nats(team, team.write(`${folder}.conf`, `${store}\n${config}\n`), folder);
    await nats.resume();
    return nats;
  }

  get url(): string {
    return `nats://127.0.0.1:${this.port}`;
  }

  async resume(): Promise<void> {
    const server = this.team.spawn([natsServer(), "--config", this.config, "--addr", "127.0.0.1", "--port", this.port]);
    await waitFor(
      () => `nats-server: ${server.stderr}`,
      () => server.stderr.includes("Server is ready"),
    );
    this.port = /client connections on \S+:(\d+)/.exec(server.stderr)?.[1] ?? "";
    this.server = server;
  }

  async stop(): Promise<void> {
    this.server.kill();
    await this.server.done;
  }

  async client() {
    const connection = await connect({ servers: this.url });
    const manager = await jetstreamManager(connection);
    return { connection, manager, jetstream: jetstream(connection), [Symbol.asyncDispose]: () => connection.close() };
  }
}

export class Machine {
  readonly state: string;
  link!: Running;

  constructor(
    readonly team: Team,
    readonly name: string,
  ) {
    this.state = `${team.root}/${name}`;
  }

  options(more: StartOptions = {}): StartOptions {
    return { ...more, env: { BELAY_HOME: this.state, ...more.env } };
  }

  start(args: string[], more?: StartOptions): Running {
    return this.team.start(args, this.options(more));
  }

  json(args: string[], more?: StartOptions): Promise<Json[]> {
    return this.team.json(args, this.options(more));
  }

  /** Starts its link, and waits until that has the stream. */
  async connect(args: string[], more?: StartOptions): Promise<this> {
    this.link = this.start(["hub", "link", "--json", "--machine", this.name, ...args], more);
    await this.link.waitForLines(1);
    return this;
  }

  async disconnect(): Promise<Running> {
    this.link.kill();
    return this.link.done;
  }

  async join(name: string, ...rest: string[]): Promise<void> {
    await this.json(["hub", "join", "--as", name, ...rest]);
  }

  async send(from: string, to: string, body: string, ...flags: string[]): Promise<Json> {
    return (await this.json(["send", to, "--as", from, ...flags], { input: body }))[0];
  }

  async inbox(name: string): Promise<string[]> {
    return (await this.json(["inbox", "--as", name])).map(({ body }) => body);
  }

  async log(): Promise<string[]> {
    return (await this.json(["hub", "log"])).map(({ body }) => body);
  }

  /** Waits until `hub who` shows the name with these fields, and gives its line. */
  async sees(name: string, fields: object = {}): Promise<Json> {
    let member: Json;
    return waitFor(
      () =>
        `${this.name} to see ${name} with ${JSON.stringify(fields)}, not ${JSON.stringify(member)}: ${this.link?.stderr}`,
      async () => {
        member = (await this.team.scene(["hub", "who"], this.options())).find((one) => one.name === name);
        return member && Bun.deepMatch(fields, member) && member;
      },
    );
  }

  /** What `doctor` says of the link, a line each. */
  async doctor(): Promise<string> {
    const { json } = await this.start(["doctor", "--json"]).done;
    return json.flatMap(({ check, status, detail }) => (check === "link" ? `${status}: ${detail}` : [])).join("\n");
  }

  async diagnosed(pattern: RegExp): Promise<string> {
    let said = "";
    await waitFor(
      () => `doctor to say ${pattern}, not: ${said}`,
      async () => {
        said = await this.doctor();
        return pattern.test(said);
      },
    );
    return said;
  }

  async warns(pattern: RegExp): Promise<void> {
    await waitFor(
      () => `the link to say ${pattern}, not: ${this.link.stderr}`,
      () => pattern.test(this.link.stderr),
    );
  }
}

/** ana on "desk" and bob on "laptop", each known to the other. */
export async function linkPair(team: Team, nats: Nats, ...flags: string[]): Promise<[Machine, Machine]> {
  const [desk, laptop] = [new Machine(team, "desk"), new Machine(team, "laptop")];
  await Promise.all([desk.join("ana"), laptop.join("bob")]);
  await Promise.all([desk, laptop].map((machine) => machine.connect([nats.url, ...flags])));
  await Promise.all([desk.sees("bob"), laptop.sees("ana")]);
  return [desk, laptop];
}

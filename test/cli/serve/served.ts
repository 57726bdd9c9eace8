import { mkdirSync, readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { createParser } from "eventsource-parser";
import { LocalHub } from "../../../src/hub/local/local-hub.ts";
import { Tokens } from "../../../src/serve/tokens.ts";
import type { Json, Running, StartOptions } from "../../support/running.ts";
import { Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

/** An open answer of server-sent events. */
export class Events {
  readonly seen: { event?: string; data: Json }[] = [];
  readonly ended: Promise<void>;

  constructor(
    response: Response,
    readonly close: () => void,
  ) {
    const parser = createParser({ onEvent: ({ event, data }) => this.seen.push({ event, data: JSON.parse(data) }) });
    const write = (text: string) => parser.feed(text);
    this.ended = (response.body as ReadableStream)
      .pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write }))
      .catch(() => {});
  }

  async bodies(count: number): Promise<string[]> {
    await waitFor(`${count} events`, () => this.seen.length >= count);
    return this.seen.map(({ data }) => data.body);
  }
}

/** A team with ana, bob and cy, a token for each, and `hub serve`. */
export class Served extends Team {
  readonly tokens: Record<string, string> = {};
  server!: Running;
  url = "";

  async enrol(): Promise<this> {
    const hub = await LocalHub.open(this.state);
    const tokens = await Tokens.open(hub, this.state);
    for (const name of ["ana", "bob", "cy"]) {
      await hub.join({ name }, ["dev"]);
      this.tokens[name] = (await tokens.make(name)).token;
    }
    tokens.close();
    await hub.close();
    mkdirSync(`${this.root}/far`);
    return this;
  }

  /** Gives what the server printed. */
  async serve(...flags: string[]): Promise<Json> {
    this.server = this.start(["hub", "serve", "--json", ...flags]);
    await this.server.waitForLines(1);
    this.url = this.server.json[0].url;
    return this.server.json[0];
  }

  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    this.server.kill(signal);
    await this.server.done;
  }

  /** The environment of a member on another machine, which has a home of its own. */
  far(name: string, env: StartOptions["env"] = {}): StartOptions {
    return { env: { HOME: `${this.root}/far`, BELAY_URL: this.url, BELAY_TOKEN: this.tokens[name], ...env } };
  }

  /** `as` is a name, or else a token. */
  fetch(as: string, path: string, init: RequestInit = {}): Promise<Response> {
    const headers = { authorization: `Bearer ${this.tokens[as] ?? as}`, ...init.headers };
    const unix = /^unix:\/\/(.*)/.exec(this.url)?.[1];
    return fetch((unix ? "http://localhost" : this.url) + path, { ...init, headers, unix });
  }

  async api(as: string, path: string, body?: unknown): Promise<{ status: number; json: Json }> {
    const response = await this.fetch(as, path, body ? { method: "POST", body: JSON.stringify(body) } : {});
    return { status: response.status, json: await response.json() };
  }

  async post(as: string, to: string, body: string, more: object = {}): Promise<Json> {
    const { status, json } = await this.api(as, "/v1/messages", { to, body, ...more });
    if (status !== 201) throw new Error(`a send gave ${status}: ${json.error}`);
    return json;
  }

  async pending(as: string): Promise<string[]> {
    return (await this.api(as, "/v1/inbox")).json.messages.map(({ body }: Json) => body);
  }

  async events(as: string, path = "/v1/stream"): Promise<Events> {
    const controller = new AbortController();
    const response = await this.fetch(as, path, { signal: controller.signal });
    if (!response.ok) throw new Error(`${path} gave ${response.status}`);
    return new Events(response, () => controller.abort());
  }

  /** Sends a request's head over TCP, and reads nothing until told to. */
  raw(as: string, line: string, ...headers: string[]): Socket {
    const socket = connect(Number(new URL(this.url).port), "127.0.0.1").on("error", () => {});
    const head = [`${line} HTTP/1.1`, "Host: hub", `Authorization: Bearer ${this.tokens[as]}`, ...headers];
    socket.write(`${head.join("\r\n")}\r\n\r\n`);
    return socket.pause();
  }

  async waitListening(name: string, listening = true): Promise<void> {
    await waitFor(`${name} to be listening: ${listening}`, async () => {
      const { members } = (await this.api("ana", "/v1/members")).json;
      return members.find((member: Json) => member.name === name).listening === listening;
    });
  }

  residentMb(): number {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${this.server.pid}/status`, "utf8"))?.[1]) / 1024;
  }
}

export async function startServed(...flags: string[]): Promise<Served> {
  const team = await new Served().enrol();
  await team.serve("--port", "0", ...flags);
  return team;
}

/** On a socket, whose address nothing else can take while the server restarts. */
export async function startOnSocket(): Promise<Served & { again(): Promise<Json> }> {
  const team = await new Served().enrol();
  const again = () => team.serve("--socket", `${team.root}/hub.sock`);
  await again();
  return Object.assign(team, { again });
}

export function firstBytes(socket: Socket): Promise<string> {
  return new Promise((resolve) => socket.once("data", (bytes) => resolve(String(bytes))).resume());
}

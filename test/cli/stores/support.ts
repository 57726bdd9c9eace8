import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Json, Running } from "../../support/running.ts";
import { repository, type Team } from "../../support/team.ts";

export const mailStore = (team: Team) => `${team.state}/mail/mail.db`;
export const privateStore = (team: Team) => `${team.state}/private.db`;

/** A stopped process that holds a store's write lock, or with `whole` the lock of the last to close it. */
export async function stoppedHolder(team: Team, store: string, { whole = false } = {}): Promise<Running> {
  const sql = `PRAGMA busy_timeout = 30000; ${whole ? "PRAGMA locking_mode = EXCLUSIVE;" : ""} BEGIN IMMEDIATE`;
  const script = `globalThis.db = new (require("bun:sqlite").Database)(${JSON.stringify(store)});
    db.run(${JSON.stringify(sql)}); console.log("held"); setInterval(() => {}, 1000)`;
  const holder = team.spawn([process.execPath, "-e", script]);
  await holder.waitForLines(1);
  holder.kill("SIGSTOP");
  return holder;
}

export async function end(holder: Running): Promise<void> {
  holder.kill("SIGKILL");
  await holder.done;
}

/** How long the command says that it waited for a lock, which no load on the machine stretches much. */
export function lockedSeconds(stderr: string): number {
  return Number(/stayed locked for ([\d.]+) s/.exec(stderr)?.[1]);
}

/** `hub mcp`, with its store open. */
export async function startMcp(team: Team, name: string, program = team.command) {
  const [command = "", ...args] = [...program, "hub", "mcp", "--as", name];
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: team.env, cwd: team.project, stderr: "ignore" }));
  const call = async (tool: string, input: Record<string, unknown> = {}): Promise<string> => {
    const result: Json = await client.callTool({ name: tool, arguments: input });
    return `${result.isError ? "ERROR " : ""}${result.content[0].text}`;
  };
  await call("inbox", { peek: true });
  return { call, [Symbol.asyncDispose]: () => client.close() };
}

/** Runs the commands under a heading of the manual, as they are written there. */
export async function followManual(team: Team, heading: string): Promise<Running> {
  const section = readFileSync(`${repository}/docs/state.md`, "utf8").split(`# ${heading}\n`)[1];
  const steps = /```sh\n([^`]+)```/.exec(section ?? "")?.[1];
  if (!steps) throw new Error(`the manual has no steps under "${heading}"`);
  const result = await team.shell(`set -e\n${steps}`);
  if (result.code !== 0) throw new Error(`the steps gave ${result.code}: ${result.stderr}`);
  return result;
}

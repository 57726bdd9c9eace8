import { createServer } from "node:net";
import type { Json } from "./running.ts";
import { StandIn, type StandInOptions } from "./stand-in.ts";
import type { Team } from "./team.ts";
import { waitFor } from "./wait.ts";

/** A Claude with an inbox socket. */
export function claude(team: Team, options: StandInOptions = {}) {
  const path = `${team.root}/${crypto.randomUUID().slice(0, 8)}.sock`;
  let received = "";
  const server = createServer((socket) =>
    socket.setEncoding("utf8").on("data", (text) => {
      received += text;
    }),
  );
  server.listen(path).unref();
  const env = { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: "secret" };
  const lines = (): Json[] =>
    received
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const wakes = (): string[] => lines().flatMap(({ message }) => message?.content ?? []);
  const wake = (index: number) => waitFor(`wake ${index}`, () => wakes()[index]);
  return {
    agent: new StandIn(team, "claude", { ...options, env: { ...env, ...options.env } }),
    path,
    lines,
    wakes,
    wake,
  };
}

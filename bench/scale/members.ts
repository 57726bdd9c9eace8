import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { startHost } from "../host.ts";
import type { Scratch } from "../support.ts";
import { doctor, printing, type World } from "./growth.ts";

const teamSize = 10;

/** Agents who are all in one room, and each in a team's. */
export async function members(scratch: Scratch, count: number): Promise<World> {
  const hub = await LocalHub.open(scratch.state);
  const names = Array.from({ length: count }, (_, index) => `m${index}`);
  for (const [index, name] of names.entries()) {
    await hub.join({ name }, ["everyone", `team${Math.floor(index / teamSize)}`]);
    await hub.report({ name }, { host: "claude", state: "idle" });
  }
  await hub.close();
  const host = startHost(scratch, "agent", "turn");
  const prints = (lines: number, command: string) => printing(scratch, lines, command);
  return {
    jobs: [
      ["inbox", "flat", prints(0, "inbox --as m0")],
      ["a hook", "flat", () => host.hook("PostToolUse")],
      ["join", "flat", prints(1, "hub join team0 --as m0")],
      ["who, of a team", "flat", prints(teamSize, "hub who team0 --json")],
      ["who", "linear", prints(count + 1, "hub who --json")],
      ["rooms", "linear", prints(count / teamSize + 2, "hub rooms --json")],
      ["doctor", "linear", () => doctor(scratch)],
      ["a post to a team", "flat", prints(1, "send team0 hello --as m0")],
      ["a post to everyone", "linear", prints(1, "send everyone hello --as m0")],
      ["a post that mentions everyone", "linear", prints(1, `send everyone @${names.join(" @")} --as m0`)],
    ],
    [Symbol.asyncDispose]: host[Symbol.asyncDispose],
  };
}

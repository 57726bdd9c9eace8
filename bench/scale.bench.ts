/** Ten times the usual of each thing, against the usual. */
import { startAgents } from "./agents.ts";
import { compare, type World } from "./scale/growth.ts";
import { streams } from "./scale/listeners.ts";
import { members } from "./scale/members.ts";
import { processes } from "./scale/processes.ts";
import type { Benchmark, Scratch } from "./support.ts";

async function panes(scratch: Scratch, count: number): Promise<World> {
  const agents = await startAgents(scratch, count);
  return {
    jobs: [["pane", "linear", agents.verify]],
    [Symbol.asyncDispose]: async () => agents[Symbol.dispose](),
  };
}

export default (async function* () {
  yield* compare("members", 200, members);
  yield* compare("streams", 100, streams);
  yield* compare("panes", 30, panes);
  yield* compare("processes", 300, processes);
} satisfies Benchmark);

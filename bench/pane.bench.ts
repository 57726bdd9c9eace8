import { startAgents } from "./agents.ts";
import { type Benchmark, headline, race, ratio } from "./support.ts";

const paneCount = 100;

export default (async function* (scratch) {
  using agents = await startAgents(scratch, paneCount);
  const { tmux, check } = agents;
  const panes = tmux("list-panes", "-a", "-F", "#{pane_id}").trim().split("\n");
  const batch = panes.flatMap((pane) => ["capture-pane", "-p", "-t", pane, ";"]);
  const times = race({ capture: () => tmux(...batch), check }, 30);
  agents.verify();
  yield headline(ratio(`Checking ${paneCount} panes, against one batched capture`, times.check, times.capture, 5));
} satisfies Benchmark);

import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Benchmark, belay, race, ratio } from "./support.ts";

const paneCount = 100;
const screens = resolve(import.meta.dir, "../test/fixtures/data/screens");
const hosts = ["claude", "codex", "gemini", "opencode"];

export default (async function* (scratch) {
  const tmux = (...args: string[]) => scratch.run(["tmux", "-u", ...args]);
  mkdirSync(`${scratch.root}/bin`);
  for (const host of hosts)
    writeFileSync(`${scratch.root}/bin/${host}`, '#!/bin/sh\ncat "$SCREEN"\nread -r line\n', { mode: 0o755 });
  tmux("new-session", "-d", "-x", "120", "-y", "40", "cat");
  try {
    tmux("set-option", "-g", "default-size", "120x40");
    for (let index = 0; index < paneCount; index++) {
      const host = hosts[index % hosts.length];
      const screen = `SCREEN=${screens}/${host}-${index % 8 < 4 ? "idle" : "working-1"}.txt`;
      scratch.run([belay, "hub", "join", "--as", `agent-${index}`]);
      tmux("new-window", "-d", "env", screen, `BELAY_AS=agent-${index}`, `${scratch.root}/bin/${host}`);
    }
    tmux("kill-pane", "-t", "%0");
    const panes = tmux("list-panes", "-a", "-F", "#{pane_id}").trim().split("\n");
    const batch = panes.flatMap((pane) => ["capture-pane", "-p", "-t", pane, ";"]);
    const check = () => scratch.run([belay, "pane", "--json"]);

    const times = race({ capture: () => tmux(...batch), check }, 30);
    const judged = check().match(/"reason":"(working|at its prompt)"/g)?.length;
    if (judged !== paneCount) throw new Error(`only ${judged} of the ${paneCount} agents were understood`);
    yield ratio(`pane, ${paneCount} agents, against one batched capture`, times.check, times.capture, 10);
  } finally {
    tmux("kill-server");
  }
} satisfies Benchmark);

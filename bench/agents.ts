import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { LocalHub } from "../src/hub/local/local-hub.ts";
import { belay, type Scratch } from "./support.ts";

const screens = resolve(import.meta.dir, "../test/fixtures/data/screens");
const hosts = ["claude", "codex", "gemini", "opencode"];

/** Starts a tmux server whose panes each hold a named stand-in for an agent, idle or working. */
export async function startAgents(scratch: Scratch, count: number) {
  const hub = await LocalHub.open(scratch.state);
  for (let index = 0; index < count; index++) await hub.join({ name: `agent-${index}` }, []);
  await hub.close();
  const tmux = (...args: string[]) => scratch.run(["tmux", "-u", ...args]);
  mkdirSync(`${scratch.root}/bin`);
  for (const host of hosts)
    writeFileSync(`${scratch.root}/bin/${host}`, '#!/bin/sh\ncat "$SCREEN"\nread -r line\n', { mode: 0o755 });
  tmux("new-session", "-d", "-x", "120", "-y", "40", "cat");
  try {
    tmux("set-option", "-g", "default-size", "120x40");
    for (let index = 0; index < count; index++) {
      const host = hosts[index % hosts.length];
      const screen = `SCREEN=${screens}/${host}-${index % 8 < 4 ? "idle" : "working-1"}.txt`;
      tmux("new-window", "-d", "env", screen, `BELAY_AS=agent-${index}`, `${scratch.root}/bin/${host}`);
    }
    tmux("kill-pane", "-t", "%0");
  } catch (error) {
    tmux("kill-server");
    throw error;
  }
  const check = () => scratch.run([belay, "pane", "--json"]);
  return {
    tmux,
    check,
    /** Throws unless a check does its whole job. */
    verify(): void {
      const judged = check().match(/"reason":"(working|at its prompt)"/g)?.length;
      if (judged !== count) throw new Error(`only ${judged} of the ${count} agents were understood`);
    },
    [Symbol.dispose]: () => void tmux("kill-server"),
  };
}

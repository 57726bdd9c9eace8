/** Stand-in hosts for `belay up`, which keep conversations and fire their hooks as the real ones do. */

import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { type Identity, identify, liveness } from "../../src/process/identity.ts";
import { PaneTeam, screensFolder } from "./panes.ts";
import { isRunning } from "./running.ts";
import type { Team } from "./team.ts";
import { waitFor } from "./wait.ts";

/** A line of its input is `quit`, or the name of a hook to fire. A closed terminal ends its session too. */
const script = String.raw`#!/bin/bash
[ "$1" = --version ] && exit
host=$(basename "$0") id=$(cat /proc/sys/kernel/random/uuid) log=$HOME/hosts
printf '%s\0' "$BELAY_AS" "$PWD" "$SECRET" $$ "$EPOCHREALTIME" "$@" $'\1' >> "$log/starts"
[[ " $* " = *" --bogus "* ]] && { echo "unknown flag"; exit 2; }
if [[ " $* " =~ resume\ ([-0-9a-f]+) ]]; then id=$(grep -x "$(printf %s "$BASH_REMATCH" | cut -d' ' -f2)" "$log/kept") || exit 1; fi
hook() {
  printf '{"hook_event_name":"%s","session_id":"%s","cwd":"%s","prompt":"go","source":"%s"}' $1 $id "$PWD" $2 |
    belay hook $host $1 >> "$log/told-$BELAY_AS" 2>&1
}
trap 'trap "" HUP TERM; hook SessionEnd; exit' HUP TERM
stty -echo
echo $id >> "$log/kept"
hook SessionStart
printf %s "$(< "$log/$host.txt")"
while read -r line && [ "$line" != quit ]; do hook $line; echo "$line" >> "$log/done-$BELAY_AS"; done
trap "" HUP TERM
hook SessionEnd
`;

/** Ends every process of the team at once, as a power cut does. */
export async function killEverything(team: Team): Promise<void> {
  const killed: (Identity | undefined)[] = [];
  await waitFor("everything to die", () => {
    const pids = team.pids();
    killed.push(...pids.map((pid) => identify(pid)));
    for (const signal of ["SIGSTOP", "SIGKILL"]) {
      for (const pid of pids.filter(isRunning)) {
        try {
          process.kill(pid, signal);
        } catch {
          // It ended by itself.
        }
      }
    }
    // A large program leaves the list of pids before its last thread has ended.
    return pids.length === 0 && killed.every((it) => liveness(it) !== "alive");
  });
}

export class HostedTeam extends PaneTeam {
  readonly log = `${this.home}/hosts`;

  constructor() {
    super();
    this.env.PANE_CHECK_INTERVAL = "";
    this.write(`${this.log}/starts`, "");
    for (const host of ["claude", "codex"]) {
      this.write(`${this.bin}/${host}`, script, 0o755);
      copyFileSync(`${screensFolder}/${host}-idle.txt`, `${this.log}/${host}.txt`);
    }
  }

  read(file: string): string {
    return existsSync(`${this.log}/${file}`) ? readFileSync(`${this.log}/${file}`, "utf8") : "";
  }

  starts(of?: string) {
    return this.read("starts")
      .split("\x01\0")
      .slice(0, -1)
      .map((start) => {
        const [name, cwd, secret, pid, seconds, ...args] = start.split("\0").slice(0, -1);
        return { name, cwd, secret, pid: Number(pid), seconds: Number(seconds), args };
      })
      .filter(({ name }) => of === undefined || name === of);
  }

  async status(name: string) {
    return (await this.scene(["status", name]))[0];
  }

  /** Has the agent fire a hook, and waits until it has. */
  async fire(name: string, line: string): Promise<void> {
    const before = this.read(`done-${name}`);
    await this.tmux("send-keys", "-t", (await this.status(name)).pane, line, "Enter");
    await waitFor(`${name} to fire ${line}`, () => this.read(`done-${name}`) !== before);
  }

  async git(script: string): Promise<string> {
    const identity = { GIT_AUTHOR_NAME: "t", GIT_COMMITTER_NAME: "t", EMAIL: "t@t" };
    const { code, stdout, stderr } = await this.shell(`set -e; ${script}`, { env: identity });
    if (code !== 0) throw new Error(`${script}: ${stderr}`);
    return stdout.trim();
  }
}

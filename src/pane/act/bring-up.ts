/** Starts a command in a pane whose agent has gone, and sees whether it comes up. */

import { join } from "shlex";
import type { Reading } from "../../hosts/screen-profile.ts";
import { liveness, storedIdentity } from "../../process/identity.ts";
import { isInteractiveShell } from "../../process/shells.ts";
import { readTable } from "../../process/table.ts";
import { elapsedMs, pause } from "../../time.ts";
import { findOccupant, foregroundOf, hasTerminal, type Occupant } from "../agents/occupant.ts";
import type { PaneKey, PaneRecord } from "../record.ts";
import { atEmptyShellPrompt } from "../screen/ending.ts";
import type { Watchdog } from "../snapshot.ts";
import { paste, press, respawn } from "../tmux/control.ts";
import { observeOne } from "../tmux/observe.ts";
import { type Command, issueTicket, type Ticket } from "./ticket.ts";

/** Each look runs tmux and reads the process table, beside an agent that needs the CPU to start. */
const lookMs = 150;

/** `belay drain` takes up to six seconds to follow its command. */
const vacateMsMax = 10_000;

/** A shell that has the terminal has drawn its prompt by then, whatever that looks like. */
const promptMsMax = 1500;

/** Hosts draw their screen before they find that a conversation cannot be resumed. */
const steadyMs = 1500;

/** The hosts take many seconds to start on a busy machine. */
const startMsMax = 30_000;

type Vacancy = { is: "dead" | "shell" } | { is: "back"; occupant: Occupant } | { is: "taken"; why: string };

/** `steady` is false if the time ran out first. */
type Arrival = { up: true; processes: string[]; reading: Reading; steady: boolean } | { up: false; why: string };

/**
 * Waits until the pane can take a command. A wrapper that loops may bring the agent back by itself. Keys
 * pressed since `startedAt` may have been meant for the shell.
 */
export async function awaitVacancy(
  { kinds }: Watchdog,
  key: PaneKey,
  label: string,
  startedAt: number,
): Promise<Vacancy> {
  const start = elapsedMs();
  let shellSince: number | undefined;
  for (; ; await pause(lookMs)) {
    const pane = await observeOne(key);
    if (!pane) return { is: "taken", why: "its pane has gone" };
    if (pane.exit) return { is: "dead" };
    const table = readTable();
    const occupant = findOccupant(pane, table, kinds);
    if (occupant?.kind.label === label && hasTerminal(occupant.processes[0])) return { is: "back", occupant };
    const foreground = foregroundOf(pane, table);
    shellSince = foreground && isInteractiveShell(foreground) ? (shellSince ?? elapsedMs()) : undefined;
    // tmux counts whole seconds.
    const untouched = pane.keyAt + 1000 <= startedAt;
    const drawn = elapsedMs() - (shellSince ?? 0) > promptMsMax;
    const empty = atEmptyShellPrompt(pane, untouched);
    // A shell shows what was typed ahead only a moment after its prompt.
    if (shellSince && !pane.inMode && (untouched ? drawn || empty : drawn && empty)) return { is: "shell" };
    if (elapsedMs() - start > vacateMsMax) {
      return { is: "taken", why: shellSince ? "someone is using its shell" : `the pane still runs ${pane.command}` };
    }
  }
}

async function awaitArrival({ kinds }: Watchdog, key: PaneRecord, ticket: Ticket, sign?: RegExp): Promise<Arrival> {
  const host = key.agent && kinds.named(key.agent.kind).host;
  const start = elapsedMs();
  let readySince: number | undefined;
  const untilSteady = () => Math.max(0, (readySince ?? Number.POSITIVE_INFINITY) + steadyMs - elapsedMs());
  for (; ; await pause(Math.min(lookMs, untilSteady()))) {
    const pane = await observeOne(key);
    if (!pane) return { up: false, why: "its pane has gone" };
    const { process, failure } = ticket.state();
    if (failure) return { up: false, why: failure };
    if (pane.exit || (process && liveness(process) === "dead")) {
      const status = pane.exit?.status === undefined ? "" : ` with status ${pane.exit.status}`;
      return { up: false, why: `it exited at once${status}` };
    }
    const expected = host && process ? kinds.knowing([[process, { host, guessed: true }]]) : kinds;
    const occupant = process ? findOccupant(pane, readTable(), expected) : undefined;
    const reading = occupant?.kind.read(pane.lines) ?? { state: "unknown" };
    const now = elapsedMs();
    const ready = reading.state !== "unknown" && (!sign || pane.lines.some((line) => sign.test(line)));
    readySince = ready ? (readySince ?? now) : undefined;
    const steady = now - (readySince ?? now) >= steadyMs;
    if (!steady && now - start < startMsMax) continue;
    if (!process) return { up: false, why: "the pane did not run the command" };
    return { up: true, processes: occupant?.processes.map(storedIdentity) ?? [process], reading, steady };
  }
}

async function runInShell(pane: string, argv: string[]): Promise<void> {
  // Drops whatever was typed at the dead agent and is still on its way to the shell.
  await press(pane, "clearLine");
  // The space keeps the line out of the shell's history, where that is asked for.
  await paste(pane, ` ${join(argv)}\n`);
}

/** `placeholder` is for a pane that was opened only to be given this command. `sign` is a line to wait for. */
export async function bringUp(
  watchdog: Watchdog,
  key: PaneRecord,
  into: "dead" | "shell" | "placeholder",
  command: Command,
  sign?: RegExp,
): Promise<Arrival> {
  await using ticket = await issueTicket(watchdog.db, command);
  if (into === "shell") await runInShell(key.pane, ticket.argv);
  else await respawn(key.pane, ticket.argv, { replace: into === "placeholder" });
  return await awaitArrival(watchdog, key, ticket, sign);
}

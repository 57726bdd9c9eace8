/** Most hooks have nothing to hand over. These few reads prove it, and anything else is left to `run.ts`. */

import { modifiedAt } from "#runtime/modified";
import { env } from "../env.ts";
import { hosts } from "../hosts/hosts.ts";
import type { HostName } from "../hosts/profile.ts";
import { writeNoted } from "../hub/local/noted.ts";
import { mailDir, stateDir } from "../paths.ts";
import { readText } from "../runtime/files.ts";
import { isLocked } from "../runtime/lock.ts";
import { activityOf, advance } from "../sessions/advance.ts";
import { markerLead } from "../sessions/markers.ts";
import { changeNote, type Note, watchLockFile } from "../sessions/note.ts";
import { fileAgeMs, wallMs } from "../time.ts";
import { taskOf } from "./prompt.ts";

/** Keeps the name present in the hub, and finds mail whose sender died before it rang the bell. */
const noteMsMax = 20_000;

/** File times move in steps, so a change just after a look can leave the time as it was. */
const fileTimeStepMs = 12;

/** Every send touches the bell. Undefined if a later change might not show. */
export function currentStamp(): string | undefined {
  const times = [modifiedAt(`${mailDir()}/bell`), modifiedAt(`${stateDir()}/projects.json`)];
  const settled = times.every((at) => at !== undefined && fileAgeMs(at) > fileTimeStepMs);
  return settled && !env("BELAY_URL") ? times.join(" ") : undefined;
}

/** A host runs a hook itself or through one shell. Loading `src/process` to ask would slow every hook. */
function isRunBy(pid: number): boolean {
  if (process.ppid === pid) return true;
  const stat = readText(`/proc/${process.ppid}/stat`) ?? "";
  return stat.slice(stat.lastIndexOf(")")).split(" ", 3)[2] === String(pid);
}

function holds(note: Note): boolean {
  if (Math.abs(wallMs() - note.writtenAt) > noteMsMax || note.stamp !== currentStamp()) return false;
  return (note.ownerPid === null || isRunBy(note.ownerPid)) && (!note.watched || isLocked(watchLockFile(note)));
}

/** Gives whether the call is done with. */
export function quickHook(typed: string, event: string, json: unknown): boolean {
  if (!Object.hasOwn(hosts, typed)) return false;
  const host = typed as HostName;
  const installed = hosts[host].hooks.events[event];
  if (installed !== "prompt" && installed !== "tool" && installed !== "tool-end" && installed !== "turn-end")
    return false;
  const input = hosts[host].hooks.read(installed, json);
  const { step, session: id, subagent, transcript, unchecked, prompt, shown } = input;
  if (step !== installed || !id || id.includes("/") || subagent || shown || prompt?.includes(markerLead)) return false;
  let done = false;
  changeNote({ host, id }, (note) => {
    if (!note || (transcript ?? note.transcript) !== note.transcript) return note;
    if ((unchecked ?? note.unchecked) !== note.unchecked) return note;
    if (!note.hopsClear && (step === "prompt" || step === "tool-end")) return note;
    const progress = { ...note.progress, ...advance(note.progress, step, wallMs()), ...taskOf(input) };
    const state = activityOf(progress.state);
    const told = () => !note.draining && writeNoted(stateDir(), note.name, { state, at: wallMs() });
    done = holds(note) && (state === activityOf(note.progress.state) || told());
    return done ? { ...note, progress } : note;
  });
  return done;
}

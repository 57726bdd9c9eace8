/** Whether mail is getting through. */

import { quote } from "shlex";
import type { Session } from "../agents/sessions.ts";
import { liveSessions } from "../agents/sessions.ts";
import { mayWake } from "../delivery/plan.ts";
import { hookFailures, hookLogFile } from "../hooks/log.ts";
import { hostNames } from "../hosts/profile.ts";
import type { Member } from "../hub/hub.ts";
import { isListeningHere } from "../hub/listening.ts";
import { sameName } from "../hub/names.ts";
import { setupFor } from "../setup/settings.ts";
import { looking } from "../store/existing.ts";
import { asFlag } from "../text/as-flag.ts";
import { plural } from "../text/table.ts";
import { ago, wallMs } from "../time.ts";
import { recentExits, type WatcherExit } from "../watch/binding/exits.ts";
import { fault, note, ok, type Verdict } from "./finding.ts";

/** Longer than nearly any turn, so mail this old is not just waiting for one to end. */
const unreadMsMax = 3_600_000;

/** A hook that still fails does so at every turn, so an older failure is history. */
const failureMsMax = 3_600_000;

/** Older exits and failures explain nothing that is wrong today. */
const historyMsMax = 86_400_000;

/** Enough to see a pattern, and few enough to read. */
const historyShownMax = 5;

const ageMs = (at: string) => wallMs() - Date.parse(at);

const describeExit = ({ at, reason, sandboxed }: WatcherExit) =>
  `ended ${ago(Date.parse(at))}: ${reason}${sandboxed ? " (as noted from a sandbox)" : ""}`;

function listener(session: Session, members: Member[], exits: WatcherExit[]): Verdict {
  const { name, host, unchecked } = session;
  // An idle session's record does not know of a later setup.
  const settings = setupFor(host, session.cwd);
  if (!settings) return note(`${name} gets no mail, since ${host} is no longer set up in ${session.project}`);
  const { mode, unattended } = settings;
  if (isListeningHere(members, name)) return ok(`${name} is listening`);
  if (mode === "turn" || session.headless) return ok(`${name} gets its mail during its turns`);
  if (!mayWake({ unchecked, unattended })) {
    const fix = `belay setup ${host} --unattended`;
    return note(`${name} runs with its permission checks off, so mail does not wake it`, fix);
  }
  const last = exits.find((exit) => exit.name !== null && sameName(exit.name, name));
  return fault(
    `${name} is running, but nothing is listening to wake it${last ? `; its watcher ${describeExit(last)}` : ""}`,
    mode === "live"
      ? `give it any prompt, and its hook starts the watcher. If none starts, update ${host}, or do without: belay setup ${host} --mode turn`
      : `ask it to relaunch its inbox stream. See: belay rules ${host}`,
  );
}

export async function checkListeners(members: Member[]): Promise<Verdict[]> {
  const sessions = await looking(async (db) => (db ? liveSessions(db) : []));
  if (sessions.length === 0) return [ok("no agent session is running")];
  const exits = await recentExits();
  return sessions.map((session) => listener(session, members, exits));
}

/** The last exit of each name. */
export async function checkExits(): Promise<Verdict[]> {
  const recent = (await recentExits()).filter(({ at }) => ageMs(at) < historyMsMax);
  return [...Map.groupBy(recent, ({ name }) => name).values()]
    .slice(0, historyShownMax)
    .map(([exit]) => note(`${exit?.name ? `${exit.name}'s` : "a"} watcher ${describeExit(exit as WatcherExit)}`));
}

export function checkUnread(members: Member[]): Verdict[] {
  const late = members.filter(({ oldestUnreadAt }) => oldestUnreadAt && ageMs(oldestUnreadAt) > unreadMsMax);
  if (late.length === 0) return [ok("no mail has waited for over an hour")];
  return late.map(({ name, human, unread, waking, oldestUnreadAt }) => {
    const detail = `${name} has ${plural(unread, "unread message")}, the oldest from ${ago(Date.parse(oldestUnreadAt as string))}`;
    if (human) return fault(detail, `read it: belay inbox ${asFlag(name)}`);
    if (waking === 0) return fault(`${detail}, held back as part of a loop`, `a person's message to ${name} frees it`);
    return fault(detail, `start or prompt ${name}, or if it is gone for good: belay hub remove ${name} --force`);
  });
}

/** Programs that have lately run a host's hooks, and have none of their own here. */
export function checkBorrowers(folder: string): Verdict[] {
  const recent = hookFailures().filter(({ at, borrower }) => borrower && ageMs(at) < historyMsMax);
  return [...new Map(recent.map(({ borrower, message }) => [borrower, message]))].flatMap(([borrower, message]) => {
    const host = hostNames.find((name) => name === borrower);
    if (!host) return note(message, "to have it on the team, give it belay rules or belay hub mcp");
    return setupFor(host, folder) ? [] : note(message, `belay setup ${host}`);
  });
}

export function checkHookLog(): Verdict[] {
  const recent = hookFailures().filter(({ at, borrower }) => !borrower && ageMs(at) < historyMsMax);
  if (recent.length === 0) return [ok("no hook has failed in the last day")];
  const groups = Map.groupBy(recent.reverse(), ({ host, message }) => `${host} ${message}`);
  return [...groups.values()].slice(0, historyShownMax).map((failures) => {
    const { at, host, event, message, hint = `belay setup ${host}` } = failures[0] as (typeof recent)[number];
    const detail = `hook ${host} ${event} failed ${ago(Date.parse(at))} (${plural(failures.length, "time")}): ${message}`;
    return ageMs(at) < failureMsMax ? fault(detail, `${hint}; then: rm ${quote(hookLogFile())}`) : note(detail);
  });
}

/**
 * Getting a task to whoever is to do it. Mail costs an idle agent a turn, so a room's open tasks are offered to no more
 * agents at a time than there are tasks, and one offer stands for all that are open.
 */
import { wallMs } from "../../time.ts";
import type { Member } from "../hub.ts";
import { who } from "../local/directory.ts";
import { findName, type NameRow } from "../local/names.ts";
import type { Parts } from "../local/parts.ts";
import { recipients } from "../local/recipients.ts";
import { mentionsIn, resolveMention, sameName } from "../names.ts";
import type { TaskEvent } from "./events.ts";
import { isUntaken, unclosedTasks } from "./glance.ts";
import { changeTasks, eventOn, type Ledger } from "./ledger.ts";
import { offerMs } from "./limits.ts";
import type { TaskSnapshot } from "./rules.ts";
import { findTask } from "./store.ts";
import { handOver, withResults } from "./wording.ts";

/** `n` counts events, and so orders offers and openings without a clock. */
interface LastOffer {
  n: number;
  at: number;
  took: number;
}

export interface Candidate extends Pick<Member, "name" | "state" | "since" | "unread"> {
  /** It has taken a task, and not closed it. */
  busy: boolean;
  last: LastOffer | undefined;
}

export interface Opening {
  id: string;
  asker: string;
  n: number;
}

function isDeciding({ last, state, since, unread }: Candidate, now: number): boolean {
  if (!last || last.took || Math.abs(now - last.at) >= offerMs) return false;
  const hadItsTurn = state === "idle" && unread === 0 && Date.parse(since ?? "") > last.at;
  return !hadItsTurn;
}

/** Which agents to tell of which of a room's open tasks. One that let an offer pass hears only of newer tasks. */
export function planOffers(open: Opening[], agents: Candidate[], now: number): { name: string; id: string }[] {
  const rank = ({ state, busy, unread, last }: Candidate) =>
    Number(busy) * 8 + Number(state !== "idle") * 4 + Number(unread > 0) * 2 + Number(last?.took === 0);
  const free = agents.filter((agent) => !isDeciding(agent, now));
  const left = open.slice(agents.length - free.length);
  return free
    .filter(({ state }) => state === "idle" || state === "unknown")
    .sort((a, b) => rank(a) - rank(b) || (a.last?.n ?? 0) - (b.last?.n ?? 0))
    .flatMap(({ name, busy, last }) => {
      const after = !last || (last.took && !busy) ? 0 : last.n;
      const index = left.findIndex(({ asker, n }) => n > after && !sameName(asker, name));
      return index < 0 ? [] : left.splice(index, 1).map(({ id }) => ({ name, id }));
    });
}

const isAgent = ({ host, human }: Member) => host !== null && !human;

function planFor({ db }: Parts, room: NameRow, members: Member[]) {
  const open = db.all<Opening>(
    `SELECT id, asker, (SELECT n FROM task_events WHERE id = t.mail) AS n FROM ${unclosedTasks}
     AND ${isUntaken} AND target = ? ORDER BY t.n`,
    room.name,
  );
  const hears = `SELECT 1 FROM memberships m JOIN names n ON n.id = m.member
    WHERE m.room = ? AND n.name = ? AND coalesce(m.notify, n.notify) = 'all'`;
  const agents = members
    .filter((member) => isAgent(member) && db.get(hears, room.id, member.name))
    .map((agent) => ({
      ...agent,
      busy: db.get(`SELECT 1 FROM ${unclosedTasks} AND owner = ? AND state != 'blocked'`, agent.name) !== undefined,
      last: db.get<LastOffer>("SELECT n, at, took FROM task_offers WHERE room = ? AND name = ?", room.name, agent.name),
    }));
  return planOffers(open, agents, wallMs());
}

const tasksBefore = ({ db }: Ledger, { added }: TaskSnapshot) => added.after.flatMap((id) => findTask(db, id) ?? []);

/** All who would get a post, but of the agents only one, and those that it mentions. */
function audience(ledger: Ledger, task: TaskSnapshot, room: NameRow, sender: NameRow): NameRow[] {
  const members = who(ledger.parts, room.name);
  const chosen = planFor(ledger.parts, room, members).find(({ id }) => id === task.added.id)?.name;
  if (chosen) ledger.record(eventOn(task, { kind: "offer", to: chosen }));
  const spared = new Set(members.filter(isAgent).map(({ name }) => name));
  const mentioned = mentionsIn(task.added.text).map((word) =>
    resolveMention(word, (name) => findName(ledger.db, name)),
  );
  for (const name of [chosen, ...mentioned.map((row) => row?.name)]) spared.delete(name ?? "");
  return recipients(ledger.db, sender, room, task.added.text).filter(({ name }) => !spared.has(name));
}

/** Sends the mail of an event that gave a task to a name or a room. A blocked task's is owed to nobody. */
export function handTask(ledger: Ledger, task: TaskSnapshot, event: TaskEvent): void {
  const to = findName(ledger.db, task.to);
  const blocked = task.state === "blocked";
  if (!to || (to.kind === "member" && task.owner === null)) return;
  const [sender = to] = ledger.members([event.by, task.added.by]);
  const owed = blocked ? [] : to.kind === "room" ? audience(ledger, task, to, sender) : [to];
  const before = blocked ? [] : tasksBefore(ledger, task);
  const body = event.kind === "add" ? withResults(task, before) : handOver(task, before);
  ledger.mail(task, event, { to, owed, body, signer: task.added.by });
}

/** Each machine offers to its own agents, or an agent would hear from all of them. */
function dueOffers(parts: Parts) {
  const { db } = parts;
  return db
    .all<{ target: string }>(`SELECT DISTINCT target FROM ${unclosedTasks} AND ${isUntaken}`)
    .flatMap(({ target }) => {
      const room = findName(db, target);
      if (room?.kind !== "room") return [];
      const members = who(parts, room.name);
      return planFor(parts, room, members).filter(({ name }) =>
        members.some((one) => one.name === name && !one.remote),
      );
    });
}

/** Called whenever agents report, which they do as they fall idle and then regularly. */
export async function offerOpenTasks(parts: Parts): Promise<void> {
  if (parts.db.snapshot(() => dueOffers(parts)).length === 0) return;
  await changeTasks(parts, (ledger) => {
    for (const { name, id } of dueOffers(parts)) {
      const [task, [to]] = [findTask(parts.db, id), ledger.members([name])];
      if (!task || !to) continue;
      const event = eventOn(task, { kind: "offer", to: name });
      ledger.record(event);
      const body = handOver(task, tasksBefore(ledger, task));
      ledger.mail(task, event, { to, owed: [to], body, signer: task.added.by });
    }
  });
}

/** All that the page shows outside a conversation. It gathers what `status/` and the hub decide. */
import type { LocalHub } from "../../hub/local/local-hub.ts";
import { findHead, loadMessage } from "../../hub/local/messages.ts";
import { requireName } from "../../hub/local/names.ts";
import { lastSeq } from "../../hub/local/queue.ts";
import { sameName } from "../../hub/names.ts";
import { listOwed, type StoredOwed } from "../../hub/owed/owed.ts";
import { forMembers } from "../../needs/list.ts";
import { isInLoop, nextStep, shortPath, whatIsDown } from "../../status/attention.ts";
import { statusOf } from "../../status/fields.ts";
import { type Attention, attentionTo } from "../../status/needs.ts";
import { summary } from "../../status/screen.ts";
import { lookAtTeam } from "../../status/team.ts";
import type { Teammate } from "../../status/teammate.ts";
import type { Database } from "../../store/database.ts";
import { wallIso } from "../../time.ts";
import type { Caller } from "../tokens.ts";
import { Mailbox } from "./mailbox.ts";
import { excerpt } from "./preview.ts";
import type { Call, Colleague, Overview, Question } from "./shapes.ts";
import { tasksVersion } from "./tasks.ts";

const withheld = { dir: null, branch: null, pane: null, tool: null, waitsFor: [], waiting: null };

function colleague(member: Teammate, operator: boolean): Colleague {
  const { tokens, session, dir, ...status } = statusOf(member);
  const { human, listening, rooms, restarting, waiting = null } = member;
  const all = { ...status, dir: dir && shortPath(dir), human, listening, rooms, restarting, waiting };
  return { ...all, inLoop: isInLoop(member), ...(operator ? {} : withheld) };
}

function outage({ outages = [] }: Attention, operator: boolean): string | null {
  if (outages.length === 0) return null;
  return operator ? outages.map(whatIsDown).join("; ") : "a team is down, and was not taken down";
}

function question(db: Database, me: string, { id, from, to, owner, text }: StoredOwed): Question {
  const isMine = !sameName(from, me) && sameName(owner ?? me, me);
  const answerIn = isMine ? (sameName(to, me) ? from : to) : null;
  return { id, from, to, owner, text: excerpt(text), thread: findHead(db, id)?.thread ?? id, answerIn };
}

/** One call for each conversation. A question that waits for the viewer comes first, and stays after it is read. */
function withWaiting(db: Database, questions: Question[], calls: Call[]): Call[] {
  const waiting = questions.flatMap(({ id, from, owner, text, answerIn }): Call[] => {
    const at = findHead(db, id)?.seq ?? 0;
    const since = loadMessage(db, at)?.at;
    return owner && answerIn && since
      ? [{ name: answerIn, from, why: "waits", count: 1, excerpt: text, since, at }]
      : [];
  });
  return [...Map.groupBy([...waiting, ...calls], ({ name }) => name).values()].map(([first]) => first as Call);
}

/** Gives a function that makes a viewer's overview. It keeps each viewer's mailbox between calls. */
export function overviews(hub: LocalHub): (me: Caller) => Promise<Overview> {
  const { db } = hub;
  const mailboxes = new Map<number, Mailbox>();
  // So that worker-2 comes before worker-10.
  const { compare } = new Intl.Collator("en", { numeric: true });
  return async ({ name, operator }) => {
    const member = requireName(db, name, "member");
    const mailbox = mailboxes.get(member.id) ?? new Mailbox(db, member);
    mailboxes.set(member.id, mailbox);
    const owed = listOwed(hub, { viewer: operator ? undefined : name });
    const team = await lookAtTeam(hub, owed);
    const attention = await attentionTo(team);
    const needs = operator ? attention.needs : attention.needs.map(forMembers);
    return db.snapshot(() => {
      const { conversations, calls } = mailbox.read();
      const questions = owed.filter(({ kind }) => kind === "question").map((it) => question(db, name, it));
      return {
        me: member.name,
        operator,
        now: wallIso(),
        summary: summary(team, { needs: [], failing: [] }),
        alertsFailing: attention.failing.length > 0,
        outage: outage(attention, operator),
        team: team.map((it) => colleague(it, operator)).sort((a, b) => compare(a.name, b.name)),
        needs: needs.map((need) => ({ ...need, next: nextStep({ ...need, answerable: false }) })),
        conversations: conversations.sort((a, b) => compare(a.name, b.name)),
        calls: withWaiting(db, questions, calls),
        questions,
        unclosedTasks: owed.length - questions.length,
        tasksVersion: tasksVersion(db),
        last: lastSeq(db),
      };
    });
  };
}

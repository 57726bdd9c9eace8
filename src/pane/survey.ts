/** Looks at every pane and judges it. Call it within `exclusively`. */
import type { Observation } from "../agents/reduce.ts";
import { dropHints } from "./act/type.ts";
import { missedPanes } from "./agents/missed.ts";
import { sessionOf } from "./agents/pane-agent.ts";
import { decide, type Status, type Verdict } from "./decide.ts";
import { gather } from "./evidence.ts";
import { isClaimed } from "./locks.ts";
import { loadRecords, newRecord, type PaneRecord } from "./record.ts";
import { covers } from "./settings.ts";
import { type Snapshot, takeSnapshot, type Watchdog } from "./snapshot.ts";

export interface Finding {
  /** Brought up to date, and not yet saved. */
  record: PaneRecord;
  before: Status | undefined;
  /** Undefined while another process is restarting it. */
  verdict: Verdict | undefined;
  /** What the look showed of its agent, not yet recorded. */
  seen: Observation[];
  vanished?: boolean;
}

interface Survey {
  snapshot: Snapshot;
  findings: Finding[];
  /** Panes that have gone with nothing to report. */
  closed: PaneRecord[];
}

/** A prompt, a limit and a failed turn are needs by the screen alone. The rest are, once the watchdog can do no more. */
function unaidedBy({ status, reason, news }: Verdict, seen: Observation | undefined): Observation[] {
  if (news && status !== "WAITING" && status !== "LIMITED") return [{ kind: "unaided", news: { status, why: reason } }];
  return seen?.kind === "screen" && status !== "STUCK" && status !== "STALE" ? [{ kind: "unaided" }] : [];
}

function findingOf(snapshot: Snapshot, record: PaneRecord, verdict: Verdict, seen?: Observation): Finding {
  const before = record.checkedAt ? record.status : undefined;
  Object.assign(record, { status: verdict.status, reason: verdict.reason, action: null, checkedAt: snapshot.now.at });
  const unaided = unaidedBy(verdict, seen);
  if (seen?.kind !== "screen") return { record, before, verdict, seen: [...(seen ? [seen] : []), ...unaided] };
  const stuck = verdict.status === "STUCK" || verdict.status === "ESCALATED";
  return {
    record,
    before,
    verdict,
    seen: [seen, { kind: "stuck", why: stuck ? verdict.reason : undefined }, ...unaided],
  };
}

export async function survey(watchdog: Watchdog): Promise<Survey> {
  const { db, settings, kinds } = watchdog;
  // A restart that ends during the look would leave a record newer than the screen.
  const claimed = (it: PaneRecord) => it.status === "RESTARTING" && isClaimed(it);
  let all = loadRecords(db);
  const busy = new Set(all.filter(claimed).map((it) => it.server + it.pane));
  // So would one that ended just now.
  if (all.some(({ status }) => status === "RESTARTING")) all = loadRecords(db);
  const snapshot = await takeSnapshot(watchdog, all);
  const { server, panes } = snapshot;
  const records = all.filter(({ socket }) => socket === server.socket);
  const current = new Map(
    records.filter((record) => record.server === server.id).map((record) => [record.pane, record]),
  );
  await dropHints(
    panes.filter(({ id, lines }) => {
      const agent = current.get(id)?.agent;
      return agent && !agent.over && kinds.named(agent.kind).read(lines).prompt === "draft";
    }),
  );

  const judge = () =>
    panes.map((pane): Finding => {
      const record = current.get(pane.id) ?? newRecord(server, pane);
      if (busy.has(server.id + pane.id))
        return { record: { ...record, action: null }, before: record.status, verdict: undefined, seen: [] };
      Object.assign(record, { target: pane.target, session: pane.session, command: pane.command });
      const evidence = gather(snapshot, record, pane);
      return findingOf(snapshot, record, decide(evidence, settings), evidence.seen);
    });
  const findings = await db.write(judge, { synced: false });

  const present = new Set(server.panes.map(({ id }) => server.id + id));
  const closed: PaneRecord[] = [];
  for (const record of [...records, ...missedPanes(snapshot, current)]) {
    const { agent, server: id, pane, session } = record;
    if (present.has(id + pane) || busy.has(id + pane) || !covers(settings.sessions, session)) continue;
    // Closing the pane of an agent that is known to be dead is no news.
    const known = record.told === "DEAD" || (record.told === "ESCALATED" && agent?.down);
    if (!agent || agent.over || known || sessionOf(snapshot, agent)?.endedAt) closed.push(record);
    else {
      const verdict = decide({ content: { is: "vanished" }, restartAgesMs: [] }, settings);
      findings.push({ ...findingOf(snapshot, record, verdict, { kind: "exit" }), vanished: true });
    }
  }
  return { snapshot, findings, closed };
}

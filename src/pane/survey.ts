/** Looks at every pane and judges it. Call it within `exclusively("check")`. */
import type { Observation } from "../agents/reduce.ts";
import { dropHints } from "./act/type.ts";
import { missedPanes } from "./agents/missed.ts";
import { sessionOf } from "./agents/tenant.ts";
import { decide, type Status, type Verdict } from "./decide.ts";
import { gather } from "./evidence.ts";
import { isClaimed } from "./locks.ts";
import { loadRecords, newRecord, type PaneRecord } from "./record.ts";
import { readScene, type Scene, type Watchdog } from "./scene.ts";
import { covers } from "./settings.ts";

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

export interface Survey {
  scene: Scene;
  findings: Finding[];
  /** Panes that have gone with nothing to report. */
  closed: PaneRecord[];
}

function findingOf(scene: Scene, record: PaneRecord, verdict: Verdict, seen?: Observation): Finding {
  const before = record.checkedAt ? record.status : undefined;
  Object.assign(record, { status: verdict.status, reason: verdict.reason, action: null, checkedAt: scene.now.at });
  if (seen?.kind !== "screen") return { record, before, verdict, seen: seen ? [seen] : [] };
  const stuck = verdict.status === "STUCK" || verdict.status === "ESCALATED";
  return { record, before, verdict, seen: [seen, { kind: "stuck", why: stuck ? verdict.reason : undefined }] };
}

export async function survey(watchdog: Watchdog): Promise<Survey> {
  const { db, settings, kinds } = watchdog;
  // A restart that ends during the look would leave a record newer than the screen.
  const claimed = (it: PaneRecord) => it.status === "RESTARTING" && isClaimed(it);
  let all = loadRecords(db);
  const busy = new Set(all.filter(claimed).map((it) => it.server + it.pane));
  // So would one that ended just now.
  if (all.some(({ status }) => status === "RESTARTING")) all = loadRecords(db);
  const scene = await readScene(watchdog, all);
  const { server, panes } = scene;
  const records = all.filter(({ socket }) => socket === server.socket);
  const current = new Map(
    records.filter((record) => record.server === server.id).map((record) => [record.pane, record]),
  );
  await dropHints(
    panes.filter(({ id, lines }) => {
      const tenant = current.get(id)?.tenant;
      return tenant && !tenant.over && kinds.named(tenant.kind).read(lines).prompt === "draft";
    }),
  );

  const judge = () =>
    panes.map((pane): Finding => {
      const record = current.get(pane.id) ?? newRecord(server, pane);
      if (busy.has(server.id + pane.id))
        return { record: { ...record, action: null }, before: record.status, verdict: undefined, seen: [] };
      Object.assign(record, { target: pane.target, session: pane.session, command: pane.command });
      const evidence = gather(scene, record, pane);
      return findingOf(scene, record, decide(evidence, settings), evidence.seen);
    });
  const findings = await db.write(judge, { synced: false });

  const present = new Set(server.panes.map(({ id }) => server.id + id));
  const closed: PaneRecord[] = [];
  for (const record of [...records, ...missedPanes(scene, current)]) {
    const { tenant, server: id, pane, session } = record;
    if (present.has(id + pane) || busy.has(id + pane) || !covers(settings.sessions, session)) continue;
    // Closing the pane of an agent that is known to be dead is no news.
    const known = record.told === "DEAD" || (record.told === "ESCALATED" && tenant?.down);
    if (!tenant || tenant.over || known || sessionOf(scene, tenant)?.endedAt) closed.push(record);
    else {
      const verdict = decide({ sight: { is: "vanished" }, restartAgesMs: [] }, settings);
      findings.push({ ...findingOf(scene, record, verdict, { kind: "exit" }), vanished: true });
    }
  }
  return { scene, findings, closed };
}

/** Whether this machine is in step with its team. */
import { env } from "../env.ts";
import { withLocalHub } from "../hub/open.ts";
import { type LinkStatus, linkStatus } from "../link/status.ts";
import { plural } from "../text/table.ts";
import { ago } from "../time.ts";
import { fault, note, ok, type Verdict } from "./finding.ts";

const dismiss = "belay hub link --dismiss";

const fixes: Record<string, string | undefined> = {
  gap: `give the stream a longer --retention, or keep the link running; then: ${dismiss}`,
  aside: `upgrade Belay if another machine's is newer, and restart the link; or else: ${dismiss}`,
  overflow: `upgrade Belay, and restart the link; then: ${dismiss}`,
  lost: `give nats-server 2.10 or later "sync_interval: always", or use more --replicas; then: ${dismiss}`,
  unsent: `find out what wrote to the mail store; then: ${dismiss}`,
};

function lag({ unsent, oldestUnsentAt, behind }: LinkStatus): string {
  const oldest = oldestUnsentAt === undefined ? "" : ` (the oldest from ${ago(oldestUnsentAt)})`;
  return `lag: ${plural(unsent, "change")} to send${oldest}, ${behind} to receive`;
}

function state(status: LinkStatus): Verdict {
  const { team, machine, trouble, beatAt, replicas } = status;
  const link = `the link of ${machine} to the team ${team}`;
  switch (status.state) {
    case "connected":
      return ok(`${link} is connected, with ${plural(replicas ?? 1, "replica")}; ${lag(status)}`);
    case "failing":
      return fault(
        `${link} is not connected: ${trouble}; ${lag(status)}`,
        "check the network and the NATS servers; it goes on trying, and changes are kept",
      );
    case "stalled":
      return fault(
        `${link} has done nothing since ${ago(beatAt)}; ${lag(status)}`,
        "look for a stopped belay hub link, or a full disk",
      );
    case "stopped":
      return fault(
        `${link} is not running, last seen ${ago(beatAt)}; ${lag(status)}`,
        "start it with belay hub link URL --team TEAM, or leave the team: belay hub unlink",
      );
  }
}

function others({ state, others }: LinkStatus): Verdict[] {
  const names = (reached: boolean) =>
    others.flatMap((other) => (other.reached === reached ? other.name : [])).join(", ");
  if (state !== "connected") return [];
  return [
    ...(names(true) ? [ok(`in touch with ${names(true)}`)] : []),
    ...(names(false) ? [note(`out of touch with ${names(false)}; the stream keeps their changes`)] : []),
  ];
}

export async function checkLink(): Promise<Verdict[]> {
  if (env("BELAY_URL")) return [];
  return withLocalHub(async (hub) => {
    const status = hub.db.snapshot(() => linkStatus(hub));
    if (!status) return [];
    const problems = status.problems.map(({ kind, count, at, detail }) => {
      const text = `${ago(at)}: ${detail}${count > 1 ? ` (and ${count - 1} more)` : ""}`;
      const fix = Object.hasOwn(fixes, kind) && fixes[kind];
      return fix ? fault(text, fix) : note(text, dismiss);
    });
    return [state(status), ...others(status), ...problems];
  });
}

import { repeatsIn } from "./check/repeats.ts";
import { laneOf } from "./plan.ts";
import { readOf } from "./processes.ts";
import type { World } from "./world.ts";

const examplesMax = 5;

const row = (count: number, what: string) => `${String(count).padStart(9)}  ${what}`;

function tally<Item>(items: Item[], labelOf: (item: Item) => string | undefined): string[] {
  const counts = new Map<string, number>();
  for (const item of items) {
    const label = labelOf(item);
    if (label) counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  return [...counts].sort(([a], [b]) => a.localeCompare(b)).map(([label, count]) => row(count, label));
}

/** An error without what differs from one time to the next. */
function gist(text: string): string {
  const [first = ""] = text.replace(/^exit \d+: (?=.)/, "").split("\n");
  return first.replace(/\S*belay-soak-\S*/g, "…").replace(/(?<=pid |shell\.|"[hsw])\d+/, "N");
}

/** Of this process, and of the children that have ended. */
function cpuSeconds(): number {
  const fields = readOf(process.pid, "stat").split(") ")[1]?.split(" ") ?? [];
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

interface Outcome {
  verdicts: Record<string, string[]>;
  evidence: string[];
  /** When the check began. */
  checkedAt: number;
  ways?: Record<"hook" | "wake" | "keys", number>;
}

export function report(
  { options, part, ledger, disk }: World,
  { verdicts, evidence, checkedAt, ways }: Outcome,
): string {
  const { sent, printed, processes, faults, failures, hookFailures, stores, requests } = ledger;
  const accepted = sent.filter(({ told }) => told);
  const routes = new Map(part.senders.map((role) => [laneOf(role), `accepted: ${role.way} ${role.via}`]));
  const readers = processes.map(({ actor, agent }) => `printed: ${agent ? "agent" : /\((.*)\)/.exec(actor)?.[1]}`);
  const upgradedAt = faults.find(({ kind }) => kind === "upgrade")?.from ?? 0;
  const failed = Object.keys(verdicts).filter((name) => verdicts[name]?.length);
  const seconds = (ms: number) => (ms / 1000).toFixed(0);
  const lines = [
    "traffic",
    row(accepted.length, "accepted"),
    ...tally(accepted, ({ from }) => routes.get(from)),
    ...tally(accepted, ({ told }) => (told && told.until < upgradedAt ? "accepted before the upgrade" : undefined)),
    row(sent.length - accepted.length, "sent with no key and never answered"),
    row(
      accepted.reduce((sum, { told }) => sum + (told?.owed.length ?? 0), 0),
      "deliveries owed",
    ),
    ...tally(printed, ({ process }) => readers[process]),
    ...(ways
      ? [row(ways.hook, "read from a hook"), row(ways.wake, "read from a wake"), row(ways.keys, "typed prompts")]
      : []),
    row(
      stores.slice(0, -1).flatMap(({ pending }) => [...pending.values()].flat()).length,
      "pending in replaced stores",
    ),
    ...tally(ledger.taskCalls, ({ kind }) => `task ${kind}`),
    ...tally(requests, ({ got }) => `requests: ${got ?? "no answer"}`),
    row(processes.length, "processes"),
    "faults",
    ...options.kinds.map((kind) =>
      kind === "cut power" && disk.lacks
        ? `  no power was cut, which needs root, a loop device and ext4: ${disk.lacks}`
        : row(faults.filter((fault) => fault.kind === kind).length, kind),
    ),
    "repeats",
    ...tally(repeatsIn(ledger), ({ cause }) => `after: ${cause ?? "no fault"}`),
    "errors reported",
    ...tally([...failures, ...hookFailures], ({ text }) => gist(text)),
    ...evidence,
    "verdicts",
    ...Object.entries(verdicts).flatMap(([name, violations]) => [
      `  ${name}: ${violations.length === 0 ? "ok" : `FAILED (${violations.length})`}`,
      ...violations.slice(0, examplesMax).map((violation) => `    ${violation}`),
    ]),
    `${cpuSeconds().toFixed(0)} s of CPU. The check took ${seconds(performance.now() - checkedAt)} s, ` +
      `and this process ${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MB at most`,
    `the ${options.part}, seed ${options.seed}, ${seconds(performance.now())} s: ${failed.length === 0 ? "PASSED" : `FAILED ${failed.join(", ")}`}`,
  ];
  return `${lines.join("\n")}\n`;
}

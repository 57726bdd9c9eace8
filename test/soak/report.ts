import { repeatsIn } from "./check/repeats.ts";
import { faultKinds, type Ledger } from "./ledger.ts";
import type { Options } from "./options.ts";
import { senderRoles } from "./plan.ts";

const examplesMax = 5;

const row = (count: number, what: string) => `${String(count).padStart(9)}  ${what}`;

function tally(labels: string[]): string[] {
  const groups = [...Map.groupBy(labels, (label) => label)];
  return groups.sort(([a], [b]) => a.localeCompare(b)).map(([label, { length }]) => row(length, label));
}

/** An error without what differs from one time to the next. */
function gist(text: string): string {
  const [first = ""] = text.replace(/^exit \d+: (?=.)/, "").split("\n");
  return first.replace(/\S*belay-soak-\S*/g, "…").replace(/(?<=pid |shell\.)\d+/, "N");
}

export function report({ seed }: Options, seconds: number, ledger: Ledger, verdicts: Record<string, string[]>): string {
  const { sent, printed, processes, faults, failures, stores } = ledger;
  const way = (remote?: boolean) => (remote ? "through the server" : "locally");
  const accepted = sent.filter(({ told }) => told);
  const remote = new Set(senderRoles.filter((role) => role.remote).map(({ name }) => name));
  const failed = Object.keys(verdicts).filter((name) => verdicts[name]?.length);
  const lines = [
    "traffic",
    row(accepted.length, "accepted"),
    ...tally(accepted.map(({ from }) => `accepted ${way(remote.has(from))}`)),
    row(sent.length - accepted.length, "sent with no key and never answered"),
    row(accepted.flatMap(({ told }) => told?.owed).length, "deliveries owed"),
    ...tally(printed.map(({ process }) => `printed ${way(processes[process]?.remote)}`)),
    row(
      stores.slice(0, -1).flatMap(({ messages }) => [...messages.values()].flat()).length,
      "pending in replaced stores",
    ),
    ...tally(ledger.taskCalls.map(({ kind }) => `task ${kind}`)),
    row(processes.length, "processes"),
    "faults",
    ...faultKinds.map((kind) => row(faults.filter((fault) => fault.kind === kind).length, kind)),
    "repeats",
    ...tally(repeatsIn(ledger).map(({ cause }) => `after: ${cause?.kind ?? "no fault"}`)),
    "errors reported",
    ...tally(failures.map(({ text }) => gist(text))),
    "verdicts",
    ...Object.entries(verdicts).flatMap(([name, violations]) => [
      `  ${name}: ${violations.length === 0 ? "ok" : `FAILED (${violations.length})`}`,
      ...violations.slice(0, examplesMax).map((violation) => `    ${violation}`),
    ]),
    `seed ${seed}, ${seconds.toFixed(0)} s: ${failed.length === 0 ? "PASSED" : `FAILED ${failed.join(", ")}`}`,
  ];
  return `${lines.join("\n")}\n`;
}

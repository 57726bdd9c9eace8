/** What a failed run leaves. A seed does not fix how processes interleave, so the cause must be found from this one. */
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import type { Ledger } from "./ledger.ts";
import { commandOf, descendants, readOf } from "./processes.ts";
import type { World } from "./world.ts";

/** The report is all that is left of a run on a machine that is then thrown away. */
const violationsShown = 2;
const eventsBefore = 30;
const eventsAfter = 10;

/** Among the busiest lines of a timeline, and the least telling. */
const uneventful = /^ *\d+ +(started|ended with 0): /;

interface Event {
  at: number;
  text: string;
}

const ms = (at: number) => at.toFixed(0);
const lineOf = ({ at, text }: Event) => `${ms(at).padStart(9)}  ${text.trim().replaceAll("\n", "\n           ")}`;
const inOrder = (events: Event[]) => events.filter(({ at }) => at < Infinity).sort((a, b) => a.at - b.at);

/** Who was running and what each was waiting for, and the agents' screens. */
export function describeProcesses(world: World): string[] {
  const env = world.environment({ name: "", way: "local" });
  const said = (...argv: string[]) => Bun.spawnSync(argv, { env, timeout: 5000 }).stdout.toString().trim();
  const state = (pid: number) => `${/\) (\w)/.exec(readOf(pid, "stat"))?.[1]} in ${readOf(pid, "wchan")}`;
  return [
    "when it was cut short",
    ...descendants().map((pid) => `  ${pid} ${state(pid)}: ${commandOf(pid)}`),
    said(`${world.bin}/belay`, "hub", "who"),
    ...world.part.agents.flatMap((name) =>
      [["status"], ["pane", "peek"]].map((it) => said(`${world.bin}/belay`, ...it, name)),
    ),
  ];
}

function timeline({ ledger, said, folder }: World): Event[] {
  const { processes, faults, failures, hookFailures, requests } = ledger;
  const who = (index?: number) => (index === undefined ? "everyone" : `${processes[index]?.actor} #${index}`);
  const log = existsSync(`${folder}/pane.log`) ? readFileSync(`${folder}/pane.log`, "utf8").trim().split("\n") : [];
  return inOrder([
    ...processes.flatMap(({ from, until, code }, index) => [
      { at: from, text: `started: ${who(index)}` },
      { at: until, text: `ended with ${code ?? "no code"}: ${who(index)}` },
      ...(said.has(index)
        ? [{ at: Math.min(until, performance.now()), text: `${who(index)} said: ${said.get(index)}` }]
        : []),
    ]),
    ...faults.map(({ kind, process, from, until }) => ({
      at: from,
      text: `FAULT ${kind}, until ${ms(until)}: ${who(process)}`,
    })),
    ...failures
      .filter(({ text }) => !text.startsWith("exit "))
      .map(({ process, until, text }) => ({ at: until, text: `${who(process)} was told: ${text}` })),
    ...hookFailures.map(({ until, text }) => ({ at: until, text: `hooks.log: ${text}` })),
    ...requests.map((request) => ({
      at: request.from,
      text: `${who(request.process)} asked: ${JSON.stringify(request)}`,
    })),
    ...log.map((line) => ({
      at: Date.parse(line.slice(0, 24)) - performance.timeOrigin,
      text: `pane.log:${line.slice(24)}`,
    })),
  ]);
}

/** All that is known of one message. */
function storyOf({ sent, printed, processes, holders, stores }: Ledger, id: string): Event[] {
  const { from, to, number, told } = sent.find((message) => message.told?.id === id) ?? {};
  const held = holders
    .get(id)
    ?.map((store) => `${stores.indexOf(store)} (pending for ${store.pending.get(id) ?? "nobody"})`);
  const text = `${id}, ${from}'s ${number} to ${to}, was accepted. In the end it was in store ${held ?? "none"}`;
  return [
    ...(told ? [{ at: told.until, text }] : []),
    ...printed
      .filter((print) => print.id === id)
      .map(({ at, process, line }) => ({
        at,
        text: `${id} was line ${line} of ${processes[process]?.actor} #${process}`,
      })),
  ];
}

/** Writes it all to `folder`. Gives, for the report, what happened around the first violations of each rule. */
export function keepEvidence(world: World, verdicts: Record<string, string[]>, folder: string): string[] {
  const events = timeline(world);
  writeFileSync(`${folder}/timeline.txt`, events.map(lineOf).join("\n"));
  writeFileSync(`${folder}/violations.json`, JSON.stringify(verdicts, null, 2));
  const isWanted = (path: string) => !/\/bin$|\.ext4$|\.sock$|\/tmux-\d+$|\.bell$|\/bells$/.test(path);
  try {
    cpSync(world.folder, `${folder}/kept`, { recursive: true, filter: isWanted });
  } catch (error) {
    console.error(`not all of the run's files could be kept: ${error}`);
  }
  // When a token goes, every client is told the same, again and again.
  const errorOf = (event?: Event) => / was told: (.*)/.exec(event?.text ?? "")?.[1];
  const telling = events
    .filter((event) => !uneventful.test(lineOf(event)))
    .filter((event, index, all) => !errorOf(event) || errorOf(event) !== errorOf(all[index - 1]));
  return Object.entries(verdicts).flatMap(([rule, violations]) =>
    violations.slice(0, violationsShown).flatMap((violation) => {
      const ids = new Set(violation.match(/\b[a-z\d]{12}\b/g));
      const story = [...ids].flatMap((id) => storyOf(world.ledger, id));
      const at = Number(/\bat (\d+) ms/.exec(violation)?.[1] ?? story[0]?.at ?? Infinity);
      const next = telling.findLastIndex((event) => event.at <= at) + 1;
      const near = telling.slice(Math.max(0, next - eventsBefore), next + eventsAfter);
      const faults = telling.filter((event) => event.text.startsWith("FAULT") && !near.includes(event));
      const split = faults.findLastIndex((event) => event.at <= at) + 1;
      const shown = inOrder([...story, ...near, ...faults.slice(Math.max(0, split - 5), split + 3)]);
      return [`around ${rule}: ${violation.split("\n")[0]}`, ...shown.map(lineOf)];
    }),
  );
}

import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { closeSync, openSync, writeSync } from "node:fs";
import { startTeam } from "../support/team.ts";
import { check } from "./check/check.ts";
import { checkMailStore } from "./check/stores.ts";
import type { Fault, Ledger, Print } from "./ledger.ts";
import { draft, planFaults } from "./plan.ts";

const count = 200;
const content = (number: number) => ({ from: "s", to: "ana", body: `s ${number}` });
const print = (number: number, process = 0, at = 10 * number): Print => ({
  ...content(number),
  ...{ id: `id${number}`, name: "ana", process, at },
});

/** A local reader prints message N at 10 N ms, and ends at 2 s. A remote one has printed nothing. */
function failing(change: (ledger: Ledger) => unknown): string[] {
  const numbers = Array.from({ length: count }, (_, number) => number);
  const ledger: Ledger = {
    processes: [
      { actor: "local", remote: false, from: 0, until: 2000 },
      { actor: "remote", remote: true, from: 2500, until: 4000 },
    ],
    sent: numbers.map((number) => ({
      ...content(number),
      audience: ["ana"],
      told: { id: `id${number}`, owed: ["ana"] },
    })),
    printed: numbers.map((number) => print(number)),
    failures: [],
    faults: [],
  };
  change(ledger);
  return Object.entries(check(ledger)).flatMap(([verdict, violations]) => (violations.length > 0 ? verdict : []));
}

const unanswered = { ...content(count), audience: ["ana"] };

test.each<[string, (ledger: Ledger) => unknown, string[]]>([
  ["a clean run", () => {}, []],
  ["a missing line", ({ printed }) => printed.pop(), ["none lost"]],
  ["a member that a room's post was not owed to", ({ sent }) => sent[0].audience.push("bob"), ["none lost"]],
  ["an unanswered message that never comes", ({ sent }) => sent.push(unanswered), []],
  ["an unanswered message that comes", ({ sent, printed }) => sent.push(unanswered) + printed.push(print(count)), []],
  ["a changed body", ({ printed }) => Object.assign(printed[5], { body: "s" }), ["intact"]],
  ["a line for another name", ({ printed }) => printed.push({ ...print(5), name: "bob" }), ["intact"]],
  ["a retry under a second id", ({ printed }) => printed.push({ ...print(count - 1), id: "other" }), ["intact"]],
  ["two lines swapped", ({ printed }) => printed.splice(5, 2, print(6), print(5)), ["order"]],
  ["a repeat with no fault", ({ printed }) => printed.push(print(150, 1, 3000)), ["repeats"]],
])("%s", (_, change, verdicts) => {
  expect(failing(change)).toEqual(verdicts);
});

const fault = (kind: Fault["kind"], process: number, from: number, until = from): Fault => ({
  kind,
  process,
  from,
  until,
});

test.each<[string, Fault, number, boolean]>([
  ["its reader's death", fault("kill reader", 0, 1999), 150, true],
  ["a death more than 64 lines later", fault("kill reader", 0, 1999), 100, false],
  ["another reader's death", fault("kill reader", 1, 1999), 150, false],
  ["a sender's death", fault("kill sender", 0, 1999), 150, false],
  ["its owner's death, as the last line", fault("kill watcher's owner", 0, 1999), 199, true],
  ["its owner's death, as any other", fault("kill watcher's owner", 0, 1999), 198, false],
  ["a closed pipe", fault("close reader's pipe", 0, 1999), 150, false],
  ["the server's death, to a local reader", fault("kill server", 2, 1999), 150, false],
  ["a full disk", fault("fill disk", 0, 1400, 1600), 150, true],
  ["a full disk long before", fault("fill disk", 0, 100, 200), 150, false],
  ["a full disk after the repeat", fault("fill disk", 0, 3100, 3200), 150, false],
  ["a short stop", fault("stop reader", 0, 1500, 2400), 150, false],
  ["a stop that outlasts a claim", fault("stop reader", 0, 1500, 12_000), 150, true],
])("whether a repeat is excused by %s", (_, cause, number, excused) => {
  const verdicts = failing(({ printed, faults }) => printed.push(print(number, 1, 3000)) + faults.push(cause));
  expect(verdicts).toEqual(excused ? [] : ["repeats"]);
});

test.each([
  ["the disk is full", 150, []],
  ["the disk is full", 500, ["errors"]],
  ["undefined is not an object", 150, ["errors"]],
  ["ana already has a live watcher", 1900, ["errors"]],
])("the error %j at %d ms, with a full disk from 100 to 200", (text, at, verdicts) => {
  const failure = { process: 0, from: at, until: at, text };
  const disk = fault("fill disk", 0, 100, 200);
  expect(failing(({ failures, faults }) => failures.push(failure) + faults.push(disk))).toEqual(verdicts);
});

test("only a watcher whose own owner was killed may be reaped", () => {
  const reaped = (owner: number) => (ledger: Ledger) => {
    ledger.failures.push({ process: 0, from: 0, until: 500, text: "exit 143:" });
    ledger.faults.push(fault("kill watcher's owner", owner, 400));
  };
  expect([failing(reaped(0)), failing(reaped(1))]).toEqual([[], ["errors"]]);
});

test("a store that is damaged, or breaks an invariant, is not sound", async () => {
  await using team = await startTeam(["bob"]);
  const path = `${team.state}/mail/mail.db`;
  const { id } = await team.send("ana", "bob", "hello");
  expect(checkMailStore(path, [id])).toEqual(["a receipt that is not delivered: 1"]);
  await team.inbox("bob");
  expect(checkMailStore(path, [id])).toEqual([]);

  const db = new Database(path);
  db.exec("DELETE FROM messages; PRAGMA wal_checkpoint(TRUNCATE)");
  const [page] = db.query("SELECT rootpage FROM sqlite_schema WHERE name = 'names_current'").values()[0] as [number];
  const [pageBytes] = db.query("PRAGMA page_size").values()[0] as [number];
  db.close();
  expect(checkMailStore(path, [id])).toEqual([
    "a receipt with no message: 1",
    "an accepted message that is not stored: 1",
  ]);

  // The page's count of cells, so that the index loses its rows and the file still opens.
  const fd = openSync(path, "r+");
  writeSync(fd, new Uint8Array(2), 0, 2, (page - 1) * pageBytes + 3);
  closeSync(fd);
  expect(checkMailStore(path, [id]).join()).toContain("names_current");
});

test("a seed decides the messages and the faults", () => {
  const plan = (seed: number) => [
    planFaults(seed, 1000, 20),
    Array.from({ length: 20 }, (_, n) => draft(seed, "s", n)),
  ];
  expect(plan(7)).toEqual(plan(7));
  for (const part of [0, 1]) expect(plan(7)[part]).not.toEqual(plan(8)[part]);
});

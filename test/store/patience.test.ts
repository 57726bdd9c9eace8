import { Database } from "bun:sqlite";
import { expect, jest, test } from "bun:test";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { startTeam } from "../support/team.ts";

async function pass(ms: number): Promise<void> {
  jest.advanceTimersByTime(ms);
  await new Promise((resolve) => process.nextTick(resolve));
}

test("a write gives up on a lock only after 15 s, and the next goes through once it is free", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const hub = await LocalHub.open(team.state);
  using db = new Database(`${team.state}/mail/mail.db`);
  db.run("BEGIN IMMEDIATE");
  const outcomes: string[] = [];
  const send = (body: string) =>
    hub.send({ name: "ana" }, { to: "bob", body }).then(
      () => outcomes.push("sent"),
      ({ message }) => outcomes.push(message),
    );
  jest.useFakeTimers();
  try {
    const first = send("one");
    for (let tenth = 0; tenth < 150; tenth++) await pass(100);
    expect(outcomes).toEqual([]);
    await pass(10);
    await first;
  } finally {
    jest.useRealTimers();
  }
  const second = send("two");
  db.run("COMMIT");
  await second;
  await hub.close();
  expect(outcomes).toEqual([expect.stringContaining("stayed locked for 15 s"), "sent"]);
  expect(await team.inbox("bob")).toEqual(["two"]);
});

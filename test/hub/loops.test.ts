import { expect, test } from "bun:test";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { startTeam } from "../support/team.ts";

const ring = ["a", "b", "c"];

async function startRing(hooked: boolean) {
  const team = await startTeam();
  const hub = await LocalHub.open(team.state, { hub: { max_hops: 5 } });
  await hub.join({ name: "lead", human: true }, []);
  for (const name of ring) {
    await hub.join({ name }, []);
    if (hooked) await hub.report({ name }, { host: "claude", state: "idle" });
  }
  const wake = async (name: string) => {
    const reader = await hub.read({ name }, { waking: true });
    const mail = await reader.take(64);
    await reader.settle(mail.map(({ id }) => id));
    await reader.close();
    return mail;
  };
  /** Forwards round the ring until nobody wakes. Gives the count of wakes. */
  const forward = async (steps: number, work = false) => {
    for (let step = 0; step < steps; step++) {
      const [name = "", to = ""] = [ring[step % 3], ring[(step + 1) % 3]];
      if (work) await hub.resetHops({ name }, "tool");
      await hub.send({ name }, { to, body: "on" });
      if ((await wake(to)).length === 0) return step;
    }
    return steps;
  };
  const dispose = async () => {
    await hub.close();
    await team[Symbol.asyncDispose]();
  };
  return { hub, wake, forward, [Symbol.asyncDispose]: dispose };
}

test("a ring stops waking at the limit, keeps the mail, tells a person once, and goes on when one speaks", async () => {
  await using team = await startRing(true);
  expect(await team.forward(50)).toBe(5);
  await team.hub.send({ name: "c" }, { to: "a", body: "anyone?" });
  expect((await team.hub.who())[0]).toMatchObject({ name: "a", unread: 2, waking: 0 });
  expect(await team.wake("lead")).toMatchObject([{ from: "belay-alerts", body: expect.stringContaining("loop") }]);
  await team.hub.send({ name: "lead" }, { to: "a", body: "carry on" });
  expect(await team.wake("a")).toHaveLength(3);
  expect(await team.forward(50)).toBe(5);
});

test("agents that work between messages are never held up", async () => {
  await using team = await startRing(true);
  expect(await team.forward(50, true)).toBe(50);
  expect(await team.wake("lead")).toEqual([]);
});

test("scripts, whose work nobody reports, are never held up", async () => {
  await using team = await startRing(false);
  expect(await team.forward(50)).toBe(50);
  expect(await team.wake("lead")).toEqual([]);
});

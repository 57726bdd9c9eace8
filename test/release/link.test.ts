/** The release and today's Belay as machines of one team, on a real nats-server. */
import { expect, test } from "bun:test";
import { Nats } from "../support/linked.ts";
import { waitFor } from "../support/wait.ts";
import { agentsOfEveryFate, releasedStates } from "./agents.ts";
import { type Belay, bodiesOf, startWith } from "./team.ts";

const link = (belay: Belay, nats: Nats, machine: string) => belay.up(["hub", "link", nats.url, "--machine", machine]);

/** A change that a machine cannot read is set aside, and only `doctor` tells of it. */
async function linkFindings(belay: Belay): Promise<string[]> {
  const findings = (await belay.run(["doctor", "--json"])).json.filter(({ check }) => check === "link");
  return [...new Set(findings.map(({ status, detail }) => (status === "ok" ? status : detail)))];
}

test.each([
  ["released", "today"],
  ["today", "released"],
] as const)(
  "names, rooms, mail, receipts and agents' states cross from %s, which made the stream, to %s",
  async (first, second) => {
    await using team = await startWith(first);
    const nats = await Nats.start(team);
    const desk = team[first];
    const laptop = team[second].with({ BELAY_HOME: `${team.root}/laptop` });
    await desk.join("pat", "dev");
    await laptop.join("bob");
    const links = [await link(desk, nats, "desk"), await link(laptop, nats, "laptop")];
    await laptop.sees("pat", { human: true, machine: "desk", rooms: ["dev"] });
    await laptop.join("bob", "dev");
    await desk.sees("bob", { machine: "laptop", rooms: ["dev"] });

    const names = await agentsOfEveryFate(desk);
    await laptop.sees("waiting", { activity: { state: "waiting" } });
    const members = await laptop.json(["hub", "who"]);
    expect(members.map(({ name }) => name)).toContainValues(names);
    for (const { activity } of members) expect(releasedStates).toContain(activity?.state ?? null);

    // Too long for one NATS message, so it travels in pieces.
    const long = 'é"\n'.repeat(250_000);
    const asking = desk.json(["send", "dev", "--as", "pat", "--wait", "60s"], { input: long });
    const [question] = await laptop.json(["watch", "--as", "bob", "--owner", "none", "--count", "1"]);
    expect(question.body === long).toBe(true);
    const { id, at } = await laptop.send("bob", "dev", "yes", "--reply-to", question.id);
    expect(await asking).toMatchObject([{ id, at, body: "yes", replyTo: question.id }]);
    await waitFor("the question's receipt", async () => (await desk.receipt(question.id)) === "delivered");
    await waitFor("the answer's receipt", async () => (await laptop.receipt(id)) === "delivered");

    for (const machine of [desk, laptop]) expect(await linkFindings(machine)).toEqual(["ok"]);
    expect(links.map(({ stderr }) => stderr)).toEqual(["", ""]);
  },
);

test("a link runs through an upgrade, and today's goes on from where it stopped, with what it had yet to send", async () => {
  await using team = await startWith("released");
  const nats = await Nats.start(team);
  const desk = team.installed;
  const laptop = team.released.with({ BELAY_HOME: `${team.root}/laptop` });
  await laptop.join("bob");
  const old = await link(desk, nats, "desk");
  await link(laptop, nats, "laptop");
  await Promise.all([desk.sees("bob"), laptop.sees("pat")]);
  const exchange = (body: string) => Promise.all([desk.send("pat", "bob", body), laptop.send("bob", "pat", body)]);
  const arrived = (unread: number) => Promise.all([desk.sees("pat", { unread }), laptop.sees("bob", { unread })]);
  await exchange("before");
  await team.upgrade();
  await exchange("after");
  await arrived(2);

  old.kill();
  await old.done;
  await exchange("apart");
  await link(desk, nats, "desk");
  await arrived(3);
  expect(await desk.inbox("pat")).toEqual(["before", "after", "apart"]);
  expect(await laptop.inbox("bob")).toEqual(["before", "after", "apart"]);
  await Promise.all([desk.sees("bob", { unread: 0 }), laptop.sees("pat", { unread: 0, machine: "desk" })]);
  for (const machine of [desk, laptop]) {
    expect(await machine.json(["hub", "log"])).toHaveLength(6);
    expect(await linkFindings(machine)).toEqual(["ok"]);
  }
});

test("changes that the release left unsent reach the team from today's link", async () => {
  await using team = await startWith("released");
  const nats = await Nats.start(team);
  const laptop = team.released.with({ BELAY_HOME: `${team.root}/laptop` });
  await laptop.join("bob");
  const old = await link(team.released, nats, "desk");
  await link(laptop, nats, "laptop");
  await team.released.sees("bob");
  old.kill();
  await old.done;
  await team.released.join("ana", "dev");
  await team.released.send("ana", "bob", "unsent");

  await team.upgrade();
  await link(team.today, nats, "desk");
  await laptop.sees("bob", { unread: 1 });
  await laptop.sees("ana", { machine: "desk", rooms: ["dev"] });
  expect(bodiesOf(await laptop.json(["hub", "log"]))).toEqual(["unsent"]);
});

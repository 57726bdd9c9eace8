import { expect, test } from "bun:test";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { linkStatus } from "../../src/link/status.ts";
import { contents } from "../link/stores.ts";
import { natsServer } from "../support/linked.ts";
import type { Running } from "../support/running.ts";
import { startTeam, type Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";
import { type Host, Network } from "./network.ts";

const messages = 10_000;
const patienceMs = 120_000;

function startNode(team: Team, host: Host, all: Host[]): Running {
  const routes = all.map(({ address }) => `nats://${address}:6222`).join();
  return host.spawn([
    ...[natsServer(), "--name", host.address.replaceAll(".", "-"), "--addr", host.address, "--http_port", "8222"],
    ...["--jetstream", "--store_dir", `${team.root}/nats-${host.address}`],
    ...["--cluster_name", "test", "--cluster", `nats://${host.address}:6222`, "--routes", routes],
  ]);
}

async function leaderOf(hosts: Host[]): Promise<Host | undefined> {
  for (const host of hosts) {
    const { stdout } = await host.spawn(["curl", "-sm", "5", `http://${host.address}:8222/jsz?streams=true`]).done;
    const leader = JSON.parse(stdout || "{}").account_details?.[0]?.stream_detail?.[0]?.cluster?.leader;
    if (leader === host.address.replaceAll(".", "-")) return host;
  }
  return undefined;
}

test("three machines lose nothing when the leader is killed, a link is killed and a machine is cut off", async () => {
  await using team = await startTeam();
  const network = await Network.start(team);
  const servers = [await network.host(), await network.host(), await network.host()];
  const nodes = new Map(servers.map((host) => [host, startNode(team, host, servers)]));
  const urls = servers.map(({ address }) => `nats://${address}`);

  await using hubs = new AsyncDisposableStack();
  const machine = async (index: number) => {
    const [host, state] = [await network.host(), `${team.root}/machine-${index}`];
    const hub = hubs.adopt(await LocalHub.open(state), (opened) => opened.close());
    await hub.join({ name: `reader-${index}` }, ["all"]);
    const start = (...args: string[]) => host.spawn([...team.command, ...args], { env: { BELAY_HOME: state } });
    const startLink = () => start("hub", "link", ...urls, "--machine", `machine-${index}`, "--json");
    const reader = start("watch", "--as", `reader-${index}`, "--owner", "none", "--json");
    return { index, host, hub, reader, startLink, link: startLink() };
  };
  const machines = [await machine(0), await machine(1), await machine(2)] as const;
  const said = () => machines.map(({ link, hub }) => `${JSON.stringify(linkStatus(hub))}\n${link.stderr}`).join("\n");
  const until = (what: string, probe: () => unknown) => waitFor(() => `${what}:\n${said()}`, probe, patienceMs);
  for (const { hub } of machines)
    await until("the team to meet", async () => (await hub.rooms())[0]?.members.length === 3);
  expect(machines.map(({ link }) => link.json[0]?.replicas)).toEqual([3, 3, 3]);

  const owed = machines.map(() => [] as { id: string; from: string }[]);
  let sent = 0;
  const stored = ({ hub }: { hub: LocalHub }) => hub.db.get<{ n: number }>("SELECT count(*) AS n FROM messages")?.n;
  const allStored = () => machines.every((one) => stored(one) === sent);
  const allArrive = (when: string) => until(`all to arrive ${when}`, allStored);
  /** Every machine sends, to the room and to each reader in turn. `fault` comes midway, while mail is in flight. */
  const load = async (count: number, fault?: () => unknown) => {
    let struck: unknown[] | undefined;
    for (let step = 0; step < count; step++, sent++) {
      if (fault && !struck && step >= count / 2 && !allStored()) struck = [fault()];
      const { hub, index } = machines[sent % 3] as (typeof machines)[number];
      const to = sent % 4 === 3 ? "all" : `reader-${sent % 4}`;
      const { id, from, receipts } = await hub.send({ name: `sender-${index}` }, { to, body: `message ${sent}` });
      for (const { name } of receipts) owed[Number(name.at(-1))]?.push({ id, from });
      await new Promise(setImmediate);
    }
    if (fault) expect(await Promise.all(struck ?? [])).toHaveLength(1);
  };
  /** So that a fault strikes links that are working, and not ones that are still getting over the last. */
  const warmUp = async () => {
    await load(500);
    await allArrive("before a fault");
  };

  await warmUp();
  const leader = await waitFor("a leader", () => leaderOf(servers));
  await load(2_500, () => nodes.get(leader)?.kill("SIGKILL"));
  await allArrive("with the leader dead");
  await waitFor("another leader", () => leaderOf(servers.filter((host) => host !== leader)));
  startNode(team, leader, servers);

  await warmUp();
  await load(1_500, () => machines[1].link.kill("SIGKILL"));
  await machines[1].link.done;
  machines[1].link = machines[1].startLink();
  await load(1_000);

  await warmUp();
  await load(1_500, () => machines[2].host.plug(false));
  await until("the cut to be noticed", () => linkStatus(machines[2].hub)?.state === "failing");
  await load(1_000);
  expect(stored(machines[2])).toBeLessThan(sent);
  await load(1_000, () => machines[2].host.plug(true));
  await allArrive("after the heal");
  expect(sent).toBe(messages);

  await until("every receipt to arrive", async () => {
    const members = await Promise.all(machines.map(({ hub }) => hub.who()));
    return members.flat().every(({ unread }) => unread === 0);
  });
  const agreed = contents(machines[0].hub.db);
  expect(agreed.messages).toHaveLength(messages);
  for (const { index, hub, reader } of machines) {
    expect(contents(hub.db)).toEqual(agreed);
    expect(linkStatus(hub)?.problems).toEqual([]);
    expect(hub.db.get("PRAGMA integrity_check")).toEqual({ integrity_check: "ok" });
    const wanted = owed[index] ?? [];
    await reader.waitForLines(wanted.length);
    const bySender = (lines: typeof wanted) =>
      Object.groupBy(
        lines.map(({ from, id }) => ({ from, id })),
        ({ from }) => from,
      );
    expect(bySender(reader.json)).toEqual(bySender(wanted));
  }
}, 600_000);

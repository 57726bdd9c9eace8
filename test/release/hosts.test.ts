/** Members whose host the release does not know. */
import { expect, test } from "bun:test";
import { hostNames } from "../../src/hosts/profile.ts";
import { Nats } from "../support/linked.ts";
import { bodies, StandIn, setUp } from "../support/stand-in.ts";
import { waitFor } from "../support/wait.ts";
import { startWith } from "./team.ts";

const known = ["claude", "codex", "gemini", "opencode", "grok", "hermes"];
const later = hostNames.filter((host) => !known.includes(host));

test("the release lists and writes to them on their store, through either server, and over a link", async () => {
  await using team = await startWith("today");
  const { today, released } = team;
  const nats = await Nats.start(team);
  const peer = released.with({ BELAY_HOME: `${team.root}/peer` });
  const running = [
    await today.up(["hub", "link", nats.url, "--machine", "desk"]),
    await peer.up(["hub", "link", nats.url, "--machine", "old"]),
  ];
  await peer.join("bob");
  const BELAY_TOKEN = await today.token("pat");
  // A server keeps its tokens in the private store, so the release serves only a folder of its own.
  const clientOf = async (hub: typeof today, folder: string, token: string) => {
    const server = await hub.up(["hub", "serve", "--port", "0"]);
    return released.with({ BELAY_HOME: `${team.root}/${folder}`, BELAY_URL: server.json[0].url, BELAY_TOKEN: token });
  };
  const callers = [
    ["pat", released],
    ["pat", await clientOf(today, "client", BELAY_TOKEN)],
    ["bob", peer],
    ["bob", await clientOf(peer, "peers-client", await peer.token("bob"))],
  ] as const;

  setUp(team, later);
  expect(later).toContain("copilot");
  for (const host of later) {
    const name = `project-${host}`;
    const agent = new StandIn(team, host);
    await agent.prompt();
    for (const [index, [as, belay]] of callers.entries()) {
      await belay.sees(name, { activity: { host, state: "working" } });
      const { code, stdout } = await belay.run(["hub", "who"]);
      expect([code, stdout]).toEqual([0, expect.stringContaining(`${host}, working`)]);
      const { id } = await belay.send(as, name, `by way ${index}`);
      await today.sees(name, { unread: 1 });
      expect(bodies(await agent.toolEnd())).toEqual([`by way ${index}`]);
      await agent.toolEnd();
      await waitFor("its receipt", async () => (await belay.receipt(id)) === "seen");
    }
    await today.send(name, "bob", "back");
    await peer.sees("bob", { unread: 1 });
    expect(await peer.json(["inbox", "--as", "bob"])).toMatchObject([{ from: name, body: "back" }]);
  }
  expect((await peer.run(["doctor", "--json"])).json.filter(({ status }) => status === "fault")).toEqual([]);
  expect(running.map(({ stderr }) => stderr)).toEqual(["", ""]);
});

/** The release and today's Belay, each as a client of the other's `hub serve`. */
import { describe, expect, test } from "bun:test";
import { bodies } from "../support/stand-in.ts";
import { agentsOfEveryFate, Hooks, releasedStates, wakeableClaude } from "./agents.ts";
import { type Belay, bodiesOf, startWith } from "./team.ts";

/** Serves `hub`, and gives `client` as it runs on another machine, with a token for "far". */
async function connect(hub: Belay, client: Belay): Promise<Belay> {
  await hub.join("far");
  const [{ url }] = (await hub.up(["hub", "serve", "--port", "0"])).json;
  return client.with({ BELAY_HOME: `${hub.team.root}/far`, BELAY_URL: url, BELAY_TOKEN: await hub.token("far") });
}

describe.each([
  ["released", "today"],
  ["today", "released"],
] as const)("client: %s, server: %s", (client, server) => {
  test("it sends, reads, marks, searches and is refused as on the hub's machine", async () => {
    await using team = await startWith(server);
    const hub = team[server];
    const far = await connect(hub, team[client]);
    await hub.join("pat", "dev");
    await far.join("far", "dev");
    await far.json(["hub", "notify", "mentions", "dev"]);
    const post = await far.send("far", "dev", "é\n🧗 deployed", "--key", "once");
    expect(await far.send("far", "dev", "é\n🧗 deployed", "--key", "once")).toEqual(post);
    expect(await hub.inbox("pat")).toEqual(["é\n🧗 deployed"]);

    await hub.send("pat", "dev", "not for far");
    const reply = await hub.send("pat", "dev", "thanks", "--reply-to", post.id);
    expect(await far.inbox("far")).toEqual(["thanks"]);
    expect(await far.receipt(reply.id)).toBe("delivered");
    await far.json(["hub", "requeue", reply.id]);
    expect(bodiesOf(await far.json(["inbox", "--peek"]))).toEqual(["thanks"]);
    await far.json(["hub", "ack", reply.id]);
    expect(await far.inbox("far")).toEqual([]);

    expect(bodiesOf(await far.json(["hub", "log", "--search", "deployed"]))).toEqual([post.body]);
    expect(bodiesOf(await far.json(["hub", "log", "--thread", post.id]))).toEqual([post.body, "thanks"]);
    await far.json(["hub", "leave", "dev"]);
    expect(await far.json(["hub", "rooms"])).toMatchObject([{ name: "dev", members: ["pat"] }]);
    expect((await far.run(["send", "nobody", "hello"])).code).toBe(2);
    expect((await far.with({ BELAY_TOKEN: "belay_wrong" }).run(["inbox"])).code).toBe(3);
  });

  test("it watches, and waits for a reply", async () => {
    await using team = await startWith(server);
    const hub = team[server];
    const far = await connect(hub, team[client]);
    const asking = far.json(["send", "pat", "may I merge?", "--wait", "60s"]);
    const [question] = await hub.json(["watch", "--as", "pat", "--owner", "none", "--count", "1"]);
    await hub.send("pat", "far", "yes", "--reply-to", question.id);
    expect(await asking).toMatchObject([{ body: "yes", replyTo: question.id }]);

    await hub.send("pat", "far", "waiting");
    const watcher = await far.up(["watch", "--owner", "none"]);
    await hub.sees("far", { listening: true });
    await hub.send("pat", "far", "new");
    await watcher.waitForLines(2);
    await hub.sees("far", { unread: 0 });
    watcher.kill();
    expect(bodiesOf((await watcher.done).json)).toEqual(["waiting", "new"]);
    await hub.sees("far", { listening: false });
  });

  test("its agent is woken, gets mail from its hooks, and reports what it does", async () => {
    await using team = await startWith(server);
    const hub = team[server];
    using claude = wakeableClaude(await Hooks.setUp(await connect(hub, team[client]), "claude", "live"));
    const { agent } = claude;
    await agent.warm();
    const { id } = await hub.send("pat", "far", "wake up");
    const wake = await claude.wake(0);
    expect(bodies(wake)).toEqual(["wake up"]);
    await agent.prompt(wake);
    expect(await hub.receipt(id)).toBe("seen");
    await hub.send("pat", "far", "while it works");
    expect(bodies(await agent.toolEnd())).toEqual(["while it works"]);
    await agent.hook("StopFailure", { error: "authentication_failed" });
    await hub.sees("far", { activity: { host: "claude" } });
    await agent.prompt();
    await agent.fire("asking", { tool_name: "Bash" });
    await hub.sees("far", { activity: { state: "waiting" } });
  });

  test("it lists the hub's agents, whatever has become of them", async () => {
    await using team = await startWith(server);
    const far = await connect(team[server], team[client]);
    const names = await agentsOfEveryFate(team[server]);
    await far.sees("waiting", { activity: { state: "waiting" } });
    if (server === "today") await far.sees("failed", { activity: { state: "waiting" } });
    const members = await far.json(["hub", "who"]);
    expect(members.map(({ name }) => name)).toContainValues(names);
    for (const { activity } of members) expect(releasedStates).toContain(activity?.state ?? null);
  });
});

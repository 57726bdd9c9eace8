import { expect } from "bun:test";
import { liveness } from "../../src/process/identity.ts";
import { killEverything } from "../support/hosted.ts";
import type { Json } from "../support/running.ts";
import { sessionRows } from "../support/sessions.ts";
import { waitFor } from "../support/wait.ts";
import { testWith } from "./support/hosts.ts";
import { offline } from "./support/offline.ts";
import { RealTeam } from "./support/real-team.ts";

const four = ["claude", "codex", "gemini", "opencode"] as const;

const actions = (results: Json[]) => results.map(({ name, action }) => `${name} ${action}`);
const all = (action: string) => four.map((host) => `${host}-1 ${action}`);

testWith(...four)(
  "a team of all four does a task, and after a power cut each comes back with its conversation",
  async () => {
    await using team = new RealTeam([...four]);
    team.write(`${team.home}/.gitconfig`, "[user]\nname = t\nemail = t@t\n");
    expect((await team.shell("git init -q && git commit -q --allow-empty -m start")).code).toBe(0);
    const grants = ["worktrees/codex-1", "objects", "refs/heads/belay", "logs/refs/heads/belay"];
    const more = { codex: grants.flatMap((folder) => ["--add-dir", `${team.project}/.git/${folder}`]) } as Json;
    const table = (host: (typeof four)[number]) =>
      `[agents.${host}-1]\nhost = "${host}"\nworktree = true\nrole = "You are the ${host} of herons."
      args = ${JSON.stringify([...offline[host].args, ...(more[host] ?? [])])}\n`;
    team.write("belay.toml", four.map(table).join(""));
    await team.ok(["hub", "join", "--as", "pat", "--human"]);
    const agents = async () => {
      const panes = await team.json(["pane", "--status"]);
      return four.map((host) => team.agent(host, panes.find(({ name }) => name === `${host}-1`).pane));
    };
    const idle = (...names: string[]) => team.ok(["wait", ...names, "--timeout", "90s"]);

    const first = await team.ok(["up", "--yes", "--json"]);
    expect([actions(first.json), first.stderr.includes("must ask")]).toEqual([all("started"), false]);
    const belay = `${team.state}/bin/belay`;
    for (const agent of await agents()) {
      const name = `${agent.host}-1`;
      await agent.ready();
      await idle(name);
      const commit = agent.host === "codex" ? "echo 1 > work && git add work && git commit -qm work && " : "";
      agent.model.when(`count the otters`, ({ latest }) => ({
        shell: `${commit}${belay} task done ${/task done (\w{12})/.exec(latest)?.[1]} seven`,
      }));
      const given = await team.belay([
        "task",
        "add",
        name,
        `count the otters, ${name}`,
        "--as",
        "pat",
        "--wait",
        "90s",
      ]);
      expect(given.code === 0 ? given.stdout : await agent.screen()).toContain("seven");
      await agent.waitForRequest(`You are the ${agent.host} of herons.`);
      await idle(name);
    }
    expect((await team.shell("git log -1 --format=%s belay/codex-1")).stdout).toBe("work\n");

    const expectBack = async (word: string, before: string) => {
      const from = four.map((host) => team.model(host).requests.length);
      for (const host of four) await team.send("pat", `${host}-1`, word);
      expect(actions(await team.json(["up", "--yes"]))).toEqual(all("resumed"));
      for (const [index, agent] of (await agents()).entries()) {
        await agent.waitForRequest(word, from[index]);
        const { text } = await agent.waitForRequest("", from[index]);
        for (const said of [`count the otters, ${agent.host}-1`, before]) expect(text).toContain(said);
        await idle(`${agent.host}-1`);
      }
    };
    await killEverything(team);
    expect((await team.ok(["status"])).stdout).toContain("is down, and was not taken down");
    expect(await team.json(["needs"])).toEqual([]);
    await expectBack("after the cut", "seven");

    await team.tmux("kill-server");
    await waitFor("their end", async () =>
      (await team.json(["status"])).every(({ state }) => state === "ended" || state === "dead"),
    );
    await waitFor("their exit", () => sessionRows(team).every(({ owner }) => liveness(owner) !== "alive"));
    await team.shell("rm belay.toml");
    await expectBack("after tmux had gone", "after the cut");

    expect(actions(await team.json(["down"]))).toEqual(all("stopped"));
    await waitFor("no process to be left", () => team.pids().length === 0);
  },
  600_000,
);

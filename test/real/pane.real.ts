import { expect } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import { watchdogLines } from "../../src/pane/lines.ts";
import { isRunning, type Json } from "../support/running.ts";
import { reaches as becomes, wakeable } from "./delivery.ts";
import type { Agent } from "./support/agent.ts";
import { clisFolder, type RealHost, testWith } from "./support/hosts.ts";
import { offline } from "./support/offline.ts";
import { RealTeam } from "./support/real-team.ts";

/** On a busy machine a healthy host stands still for many seconds, so this watchdog is slow to call one stuck. */
async function watchedTeam(hosts: RealHost[]): Promise<RealTeam> {
  const team = new RealTeam(hosts);
  Object.assign(team.env, { PANE_CHECK_INTERVAL: "2s", STUCK_CYCLES: "60" });
  await team.ok(["hub", "join", "--as", "pat", "--human"]);
  return team;
}

async function start(team: RealTeam, name: string, host: RealHost): Promise<Agent> {
  const [{ pane }] = await team.json(["pane", "start", name, "--host", host, "--", ...offline[host].args]);
  return team.agent(host, pane).ready();
}

async function reaches(agent: Agent, wanted: Json): Promise<Json> {
  let last: Json;
  const probe = async () => {
    last = (await agent.team.json(["pane", "--status"])).find(({ pane }) => pane === agent.pane);
    return Object.entries(wanted).every(([key, value]) => last?.[key] === value) && last;
  };
  return agent.until(JSON.stringify(wanted), probe).catch((error) => {
    throw new Error(`${error.message}\nThe last result: ${JSON.stringify(last)}`);
  });
}

/** One request has the old conversation, the word that it was restarted, and the mail. */
async function expectBack(agent: Agent, from: number, before: string, mail: string): Promise<void> {
  const parts = [before, watchdogLines.restarted, mail];
  const arrived = () => agent.model.requests.slice(from).some(({ text }) => parts.every((part) => text.includes(part)));
  await agent.until("its conversation, the notice and its mail", arrived).catch((error) => {
    const log = readFileSync(`${agent.team.state}/pane.log`, "utf8").replace(/.* checked .*\n/g, "");
    throw new Error(`${error.message}\nThe watchdog's log:\n${log}`);
  });
  await reaches(agent, { status: "IDLE", restarts: 1, unread: 0 });
}

testWith("claude", "codex")(
  "a hung Claude and a killed Codex come back, and an idle neighbour is untouched",
  async () => {
    await using team = await watchedTeam(["claude", "codex"]);
    const [ana, bob, idle] = [
      await start(team, "ana", "claude"),
      await start(team, "bob", "codex"),
      await start(team, "cy", "claude"),
    ];
    await bob.waitForRequest(watchdogLines.started);
    for (const [agent, words] of [
      [ana, "remember the heron"],
      [bob, "remember the otter"],
    ] as const) {
      await reaches(agent, { status: "IDLE" });
      await agent.ask(words);
      await reaches(agent, { status: "IDLE" });
    }
    const [hungPid, idlePid] = [await ana.pid(), await idle.pid()];

    ana.model.next({ hang: true });
    await ana.ask("think for ever");
    const from = [ana.model.requests.length, bob.model.requests.length] as const;
    process.kill(await bob.pid(), "SIGKILL");
    await team.send("pat", "ana", "mail for the hung one");
    await team.send("pat", "bob", "mail for the killed one");

    await expectBack(bob, from[1], "remember the otter", "mail for the killed one");
    // Only now, with the others at their prompts, can an impatient check hit none but the hung one.
    await ana.until("its restart", async () => {
      const results = await team.json(["pane"], { env: { STUCK_CYCLES: "2" } });
      return results.find(({ pane }) => pane === ana.pane).restarts > 0;
    });
    await expectBack(ana, from[0], "remember the heron", "mail for the hung one");
    expect(isRunning(hungPid)).toBe(false);
    expect(await reaches(idle, { status: "IDLE" })).toMatchObject({ name: "cy", restarts: 0 });
    expect([await idle.pid(), (await idle.screen()).includes("watchdog")]).toEqual([idlePid, false]);
  },
);

testWith("codex")("Codex is waiting at its review of hooks, ended when stopped, and idle when resumed", async () => {
  await using team = await watchedTeam(["codex"]);
  const open = async (...args: string[]) =>
    team.agent("codex", (await team.json(["pane", "start", "ana", "--host", "codex", "--", ...args]))[0].pane);
  const first = await open();
  await first.waitForScreen("Hooks need review");
  await becomes(first, "waiting", "ana");
  await (await first.ready()).waitForScreen("mock reply");
  await becomes(first, "idle", "ana");
  const [{ session }] = await team.json(["status", "ana"]);

  await team.ok(["pane", "stop", "ana"]);
  expect(await team.json(["status", "ana"])).toMatchObject([{ state: "ended" }]);

  const resumed = await open("resume", session);
  await becomes(resumed, "idle", "ana");
  await team.send("pat", "ana", "mail for the resumed one");
  expect((await resumed.waitForRequest("mail for the resumed one")).text).toContain(watchdogLines.started);
});

testWith("codex")("Codex behind a wrapper, under another name, is resumed after an upgrade has moved it", async () => {
  await using team = await watchedTeam(["codex"]);
  const [native] = new Bun.Glob("node_modules/@openai/codex-*/vendor/*/bin/codex").scanSync(clisFolder);
  const install = async (version: string) => {
    const engine = `${team.root}/store/${version}/engine`;
    await team.shell(`rm -rf ../store ${team.bin}/codex; mkdir -p ../store/${version}`);
    symlinkSync(`${clisFolder}/${native}`, engine);
    team.write(`${team.bin}/codex`, `#!/bin/sh\nexec ${engine} "$@"\n`, 0o755);
  };
  await install("1");
  await team.ok(["setup", "codex"]);
  const agent = await team.launch("codex", { env: { BELAY_AS: "ana" } });
  await agent.ask("remember the otter");
  team.start(["pane", "--daemon"]);
  await reaches(agent, { status: "IDLE", name: "ana" });
  await install("2");
  const from = agent.model.requests.length;
  process.kill(await agent.pid(), "SIGKILL");
  await team.send("pat", "ana", "mail for the moved one");
  await expectBack(agent, from, "remember the otter", "mail for the moved one");
});

testWith("claude")("Claude comes back in the worktree that it made, whatever folder its shell went to", async () => {
  await using team = await watchedTeam(["claude"]);
  await team.shell("git init -q && git -c user.name=t -c user.email=t@t commit -q --allow-empty -m x");
  const worktree = `${team.project}/.claude/worktrees/feat`;
  const args = ["--allowedTools", "Bash", ...offline.claude.args, "--worktree", "feat"];
  const [{ pane }] = await team.json(["pane", "start", "ana", "--host", "claude", "--", ...args]);
  const agent = await team.agent("claude", pane).ready();
  agent.model.next({ shell: "mkdir sub && touch sub/work" }, { shell: "cd sub" });
  await agent.ask("remember the heron");
  await agent.waitForScreen("mock reply");
  await reaches(agent, { status: "IDLE" });
  const expectInWorktree = async (resumed: Agent, word: string) => {
    resumed.model.when(word, { shell: `ls sub/work && echo ${word}:$PWD:` });
    await resumed.ask(word);
    expect((await resumed.waitForRequest(`${word}:${worktree}:`)).text).toContain("remember the heron");
    expect(await team.json(["status", "ana"])).toMatchObject([{ dir: worktree }]);
  };

  const from = agent.model.requests.length;
  process.kill(await agent.pid(), "SIGKILL");
  await team.send("pat", "ana", "mail for the killed one");
  await expectBack(agent, from, "remember the heron", "mail for the killed one");
  await expectInWorktree(agent, "restarted-in");

  await team.ok(["pane", "stop", "ana"]);
  const [again] = await team.json(["pane", "start", "ana", "--host", "claude", "--resume"]);
  await expectInWorktree(await team.agent("claude", again.pane).ready(), "resumed-in");
});

testWith("gemini")("Gemini comes back after kill -9 of its launcher, though it then reports an end", async () => {
  await using team = await watchedTeam(["gemini"]);
  const agent = await start(team, "ana", "gemini");
  await agent.ask("remember the heron");
  await agent.waitForScreen("mock reply");
  await reaches(agent, { status: "IDLE" });
  const from = agent.model.requests.length;
  process.kill(await agent.pid(), "SIGKILL");
  await team.send("pat", "ana", "mail for the killed one");
  await expectBack(agent, from, "remember the heron", "mail for the killed one");
});

for (const host of ["claude", "codex", "gemini", "opencode", "grok", "copilot", "qwen", "pi"] as const) {
  testWith(host)(
    `${host}, started by hand at 80 columns, comes back in its shell after kill -9 but not after a quit`,
    async () => {
      await using team = await watchedTeam([host]);
      await team.ok(["setup", host, "--mode", "turn", ...wakeable(host)]);
      const pane = await team.tmux("new-session", "-dP", "-F", "#{pane_id}", "-x", "80", "-y", "30", "bash --norc");
      const agent = team.agent(host, pane.trim());
      await agent.prompt(["BELAY_AS=ana", host, ...offline[host].args].join(" "));
      await (await agent.ready()).ask("remember the heron");
      team.start(["pane", "--daemon"]);
      await reaches(agent, { status: "IDLE", name: "ana" });

      await team.send("pat", "ana", "mail for the idle one");
      await agent.waitForRequest("mail for the idle one");
      await reaches(agent, { status: "IDLE", unread: 0 });

      const shell = await agent.pid();
      const from = agent.model.requests.length;
      const child = async (field: string) =>
        (await team.spawn(["ps", "-ww", "-o", field, "--ppid", String(shell)]).done).stdout;
      process.kill(Number(await child("pid=")), "SIGKILL");
      await team.send("pat", "ana", "mail for the killed one");
      await expectBack(agent, from, "remember the heron", "mail for the killed one");
      // Pi hides its command line.
      if (host === "pi") expect(agent.model.requests.at(-1)?.text).toContain(offline.pi.args.at(-1) as string);
      else expect(await child("args=")).toContain([host, ...offline[host].args].join(" "));

      await agent.prompt(["codex", "gemini", "pi"].includes(host) ? "/quit" : "/exit");
      expect(await reaches(agent, { reason: "it quit" })).toMatchObject({ status: "OK", restarts: 1 });
      expect(await agent.pid()).toBe(shell);
    },
  );
}

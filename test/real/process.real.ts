import { expect } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { agentsAmong } from "../../src/hosts/agents.ts";
import { readProcess } from "../../src/process/read.ts";
import { isRunning } from "../support/running.ts";
import { waitFor } from "../support/wait.ts";
import { realHosts, testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

/** With its sandbox and prompts off, so that the command sees the host above it. */
const unattended = {
  claude: ["--permission-mode", "manual", "--allowedTools", "Bash"],
  codex: ["--no-daemon", "--dangerously-bypass-approvals-and-sandbox"],
  copilot: ["--yolo"],
  gemini: ["--yolo"],
  opencode: [],
  grok: ["--always-approve"],
};

const agentsOf = (team: RealTeam) => agentsAmong(team.pids().flatMap((pid) => readProcess(pid) ?? []));

async function startWatcher(team: RealTeam, host: (typeof realHosts)[number], args: string[]) {
  const agent = await team.launch(host, { args });
  const shell = `sh -c 'echo $$ >watcher; exec ${team.bin}/belay watch --as bob' | cat >mail`;
  agent.model.next({ shell });
  await agent.prompt("start watching");
  const { instance } = await agent.until("bob to listen", async () => {
    const member = existsSync(`${team.project}/watcher`) && (await team.member("bob"));
    return member?.listening && member;
  });
  return { instance: instance as string, watcher: Number(readFileSync(`${team.project}/watcher`, "utf8")) };
}

// What tells Pi from other programs of its name is in the team's state folder, which this process does not read.
// Qwen's own file looks at the table.
for (const host of realHosts.filter((host) => host !== "pi" && host !== "qwen")) {
  testWith(host)(`${host} is one agent in the table, and a watcher that it starts ends with it`, async () => {
    await using team = new RealTeam([host]);
    const { instance, watcher } = await startWatcher(team, host, unattended[host]);
    const agents = agentsOf(team);
    expect(agents).toMatchObject([{ host, role: "session" }]);
    const pid = agents[0]?.process.pid as number;
    const session = ["claude", "codex", "grok", "copilot"].includes(host) ? "[\\da-f-]{36}" : host;
    expect(instance).toMatch(new RegExp(`^${session}\\.${pid}$`));
    process.kill(pid, "SIGKILL");
    await waitFor("the watcher to exit", () => !isRunning(watcher));
  });
}

testWith("codex")("under Codex's shared daemon, a watcher is bound to the daemon and its thread", async () => {
  await using team = new RealTeam(["codex"]);
  const { instance } = await startWatcher(team, "codex", ["--dangerously-bypass-approvals-and-sandbox"]);
  const daemons = agentsOf(team).filter(({ role }) => role === "daemon");
  expect(instance).toMatch(/^[\da-f-]{36}\.\d+$/);
  expect(daemons.map(({ process }) => String(process.pid))).toContain(instance.split(".")[1] as string);
});

for (const host of ["claude", "codex"] as const) {
  testWith(host)(`in ${host}'s own sandbox, a watcher holds its name by session, and reap cannot see`, async () => {
    await using team = new RealTeam([host]);
    await team.ok(["hub", "join", "--as", "ana"]);
    const mail = `${team.state}/mail`;
    const sandbox = { enabled: true, autoAllowBashIfSandboxed: true, filesystem: { allowWrite: [mail] } };
    team.write(`${team.home}/.claude/settings.json`, JSON.stringify({ sandbox }));
    // A killed Codex leaves empty mount points, `.git` among them, in each folder that its sandbox could write.
    const spareTmp = ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"];
    const codex = ["--no-daemon", "-s", "workspace-write", "--add-dir", mail, ...spareTmp];
    const agent = await team.launch(host, { args: host === "codex" ? codex : unattended.claude });
    const belay = `${team.bin}/belay`;
    agent.model.next({ shell: `${belay} reap --dry-run 2>reap; ${belay} watch --as bob | cat >mail` });
    await agent.prompt("start watching");
    const instance = await agent.until("bob to listen", async () => (await team.member("bob"))?.instance);
    expect(instance).toMatch(new RegExp(`^[\\da-f-]{36}\\.${host === "claude" ? await agent.pid() : 1}$`));
    expect(readFileSync(`${team.project}/reap`, "utf8")).toContain("cannot see");
    await team.send("ana", "bob", "through the wall");
    await waitFor("the mail", () => readFileSync(`${team.project}/mail`, "utf8").includes("through the wall"));
    process.kill(agentsOf(team)[0]?.process.pid as number, "SIGKILL");
    await waitFor("the watcher to exit", async () => !(await team.member("bob")).listening, 10_000);
  });
}

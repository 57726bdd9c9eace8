import { expect } from "bun:test";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { finalText } from "../../src/transcript/read.ts";
import { sessionRows } from "../support/sessions.ts";
import { expectNoFailedHook, idle, join, nameOf, seen } from "./delivery.ts";
import { realHosts, testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

const shellTools = {
  claude: "Bash",
  codex: "exec_command",
  copilot: "bash",
  gemini: "run_shell_command",
  opencode: "bash",
  grok: "run_terminal_command",
  qwen: "run_shell_command",
  pi: "bash",
};

for (const host of realHosts) {
  testWith(host)(`${host}: its transcript, its tool and its tokens are what the model was sent and said`, async () => {
    await using team = new RealTeam([host]);
    const checksOff = {
      qwen: ["--yolo"],
      claude: ["--permission-mode", "manual", "--allowedTools", "Bash"],
      copilot: ["--yolo"],
      gemini: ["--yolo"],
      grok: ["--allow", "Bash(sh wait.sh)"],
    };
    // Qwen records a wake, but not the text that puts off a turn's end.
    const setup = host === "qwen" ? ["--unattended"] : ["--mode", "turn"];
    const agent = await join(team, host, setup, { args: checksOff[host as "claude"] });
    const name = nameOf(agent);
    const status = async () => (await team.json(["status", name]))[0];
    const following = team.start(["transcript", name, "--follow", "--json"]);
    await agent.until("the first tokens", async () => (await status()).tokens);

    // One message goes with a tool's result, and one at the turn's end.
    const [body, command] = ["is Vec<T> & 2>&1 fine?\nSay so", "sh wait.sh"];
    team.write(`${team.project}/wait.sh`, "until [ -e go ]; do sleep 0.1; done");
    let atEnd = "";
    agent.model.next([{ text: "Let me look." }, { shell: command }], async () => {
      atEnd = (await team.send("ana", name, body)).id;
      return { text: "It passes." };
    }, [{ text: "First." }, { text: "Second." }]);
    await agent.ask("run the tests");
    await agent.until("its tool to show", async () => (await status()).tool?.endsWith(`: ${command}`));
    const midTurn = (await team.send("ana", name, body)).id;
    team.write(`${team.project}/go`, "");
    await agent.waitForScreen("Second.");
    await Promise.all([seen(agent, midTurn), seen(agent, atEnd), idle(agent)]);

    // Gemini joins a response's blocks, and Chat Completions has only one.
    const joint = { gemini: "", grok: "\n", copilot: "\n", qwen: "\n", pi: "\n" }[host as string];
    const answers = joint === undefined ? ["First.", "Second."] : [`First.${joint}Second.`];
    await agent.until("the last answer to be followed", () => following.stdout.includes("Second."));
    const entries = await team.json(["transcript", name]);
    expect(entries.map(({ role, text, tool }) => `${tool ?? role}: ${text}`)).toEqual([
      "user: the first prompt",
      "agent: mock reply 1",
      "user: run the tests",
      "agent: Let me look.",
      `${shellTools[host]}: ${command}`,
      `belay: [${midTurn}] from ana: ${body}`,
      "agent: It passes.",
      `belay: [${atEnd}] from ana: ${body}`,
      ...answers.map((text) => `agent: ${text}`),
    ]);
    const isTimed = (at: string) => Math.abs(Date.now() - Date.parse(at)) < 600_000;
    expect(entries.every(({ at }) => (host === "grok" ? at === null : isTimed(at)))).toBe(true);
    expect(following.json).toEqual(entries);
    expect((await status()).tokens).toEqual(agent.model.tokens);
    const [session] = sessionRows(team);
    expect(await finalText(session)).toBe(answers.join("\n\n"));
    expectNoFailedHook(team);

    await team.tmux("kill-pane", "-t", agent.pane);
    await team.ok(["wait", name, "--until", "ended,dead"]);
    if (host === "codex") {
      writeFileSync(`${session.transcript}.zst`, Bun.zstdCompressSync(readFileSync(session.transcript)));
      rmSync(session.transcript);
    }
    expect(await team.json(["transcript", name])).toEqual(entries);
    expect((await status()).tokens).toEqual(agent.model.tokens);
  });
}

import { expect } from "bun:test";
import { hosts } from "../../src/hosts/hosts.ts";
import { type RealHost, realHosts, testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

/** Those that open a conversation at a prompt. The watchdog would bring any other back as an agent that nobody asked for. */
const conversations: Record<RealHost, string[]> = {
  claude: [],
  codex: ["agents", "resume", "fork"],
  copilot: [],
  gemini: [],
  opencode: [],
  grok: [],
  qwen: [],
  pi: [],
};

for (const host of realHosts) {
  testWith(host)(`of the subcommands in ${host} --help, only conversations can be restarted`, async () => {
    await using team = new RealTeam([host]);
    const { stdout, stderr } = await team.spawn([host, "--help"]).done;
    const section = /^Commands:\n((?: .*\n)+)/m.exec(Bun.stripANSI(stdout + stderr))?.[1] ?? "";
    const lines = section.matchAll(new RegExp(`^  (?:${host} |(?!${host}))([a-z][a-z|-]*)`, "gm"));
    const names = [...lines].flatMap((found) => found[1]?.split("|") ?? []);
    const { role, headless } = hosts[host].process;
    const restartable = names.filter((name) => {
      const args = hosts[host].screen.start?.([name]) ?? [name];
      return role(args) === "session" && !headless(args) && !hosts[host].screen.untouchable?.(args);
    });
    expect([names.includes("mcp"), restartable]).toEqual([true, conversations[host]]);
  });
}

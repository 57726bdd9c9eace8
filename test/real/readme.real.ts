import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { repository } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

const readme = readFileSync(`${repository}/README.md`, "utf8");
const blocks = Array.from(readme.slice(readme.indexOf("## Run a team")).matchAll(/```sh\n(.*?)```/gs), ([, it]) => it);

testWith("claude", "codex")("the README's commands do what it says, typed at a terminal", async () => {
  await using team = new RealTeam(["claude", "codex"]);
  team.env.USER = "pat";
  await team.shell("ln -s $PWD ~/shop");
  const [bringUp = "", giveTask = "", look = "", serve = "", stopAndGoOn = "", uninstall = ""] = blocks;
  const terminal = (lines: string, input: string | null = "") =>
    team.spawn(["script", "-qec", `set -e\n${lines}`, "/dev/null"], { input, env: { TERM: "dumb" } });
  const typed = async (lines: string, input?: string) => {
    const { code, stdout } = await terminal(lines, input).done;
    expect({ code, stdout }).toMatchObject({ code: 0 });
    return stdout;
  };

  expect(await typed(bringUp.replace(/^tmux attach.*/m, "tmux has -t belay"), "y\n")).toMatch(/builder +started/);
  const agents = () => [team.agent("claude", "belay:builder"), team.agent("codex", "belay:reviewer")] as const;
  for (const agent of agents()) {
    await agent.ready();
    agent.model.when(/flaky test|safe to release/, ({ latest }) => ({
      shell: `${team.state}/bin/belay task done ${/task done (\w{12})/.exec(latest)?.[1]} ${agent.host}-says-so`,
    }));
  }
  expect(await typed(giveTask)).toContain("codex-says-so");
  await team.ok(["wait", "builder", "reviewer", "--timeout", "90s"]);
  expect(await typed(look)).toMatch(/2 agents: 2 idle.*claude-says-so/s);

  const server = terminal(`${serve.trim()} --port 0`, null);
  await waitFor("the link", () => /http:\/\/\S+#\S+/.test(server.stdout));

  expect(await typed(stopAndGoOn)).toMatch(/reviewer +stopped.*builder +resumed.*reviewer +resumed/s);
  expect((await agents()[0].ask("and now?")).text).toContain("Fix the flaky test");
  await typed(uninstall.replace(/^npm .*/m, ""));
});

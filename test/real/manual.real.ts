/** The commands of the README and of the guide, typed at a terminal as they are written. */
import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { repository } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

const page = (path: string) => readFileSync(`${repository}/${path}`, "utf8");
const blocksOf = (text: string) => Array.from(text.matchAll(/```(?:sh|console)\n(.*?)```/gs), ([, it = ""]) => it);
const idsIn = (text: string) => text.match(/(?<=sent |task |approve )[0-9a-z]{8,12}\b/g) ?? [];

const readme = page("README.md");
const [bringUp = "", giveTask = "", look = "", serve = "", stopAndGoOn = "", uninstall = ""] = blocksOf(
  readme.slice(readme.indexOf("## Run a team")),
);

/** The person of the manual, in `~/shop`. */
class Reader extends RealTeam {
  /** The ids of the examples, and the real ones that were printed in their place. */
  readonly #ids = new Map<string, string>();

  constructor() {
    super(["claude", "codex"], ["home/shop"]);
    this.env.USER = "pat";
  }

  get builder() {
    return this.agent("claude", "belay:builder");
  }

  get reviewer() {
    return this.agent("codex", "belay:reviewer");
  }

  terminal(lines: string, input: string | null = "") {
    const script = `set -e -o pipefail\n${lines}`;
    return this.spawn(["script", "-qec", script, "/dev/null"], {
      input,
      cwd: `${this.home}/shop`,
      env: { TERM: "dumb" },
    });
  }

  /** Types a block, each of whose commands must succeed. One with `$ ` lines also shows their output. */
  async type(block: string, input?: string): Promise<string> {
    const steps = block.startsWith("$ ")
      ? block.split(/^\$ /m).flatMap((step) => (step ? [step.split(/\n(.*)/s)] : []))
      : [[block]];
    let printed = "";
    for (const [example = "", shown = ""] of steps) {
      const lines = example.replace(/\w+/g, (word) => this.#ids.get(word) ?? word);
      const { code, stdout } = await this.terminal(lines, input).done;
      expect({ lines, code, stdout }).toMatchObject({ code: 0 });
      for (const [index, id] of idsIn(shown).entries()) this.#ids.set(id, idsIn(stdout)[index] as string);
      printed += stdout;
    }
    return printed;
  }

  async bringUp(): Promise<void> {
    expect(await this.type(bringUp.replace(/^tmux attach.*/m, "tmux has -t belay"), "y\n")).toMatch(/builder +started/);
    for (const agent of [this.builder, this.reviewer]) await agent.ready();
  }

  /** Has each agent close the task whose text matches. */
  willFinish(task: RegExp): void {
    for (const { model, host } of [this.builder, this.reviewer]) {
      model.when(task, ({ latest }) => ({
        shell: `${this.state}/bin/belay task done ${/task done (\w{12})/.exec(latest)?.[1]} ${host}-says-so`,
      }));
    }
  }

  rest() {
    return this.ok(["wait", "builder", "reviewer", "--timeout", "90s"]);
  }
}

testWith("claude", "codex")("the README's commands do what it says", async () => {
  await using pat = new Reader();
  await pat.bringUp();
  pat.willFinish(/flaky test|safe to release/);
  expect(await pat.type(giveTask)).toContain("codex-says-so");
  await pat.rest();
  expect(await pat.type(look)).toMatch(/2 agents: 2 idle.*claude-says-so/s);

  const server = pat.terminal(`${serve.trim()} --port 0`, null);
  await waitFor("the link", () => /http:\/\/\S+#\S+/.test(server.stdout));

  expect(await pat.type(stopAndGoOn)).toMatch(/reviewer +stopped.*builder +resumed.*reviewer +resumed/s);
  expect((await pat.builder.ask("and now?")).text).toContain("Fix the flaky test");
  await pat.type(uninstall.replace(/^npm .*/m, ""));
});

testWith("claude", "codex")("the guide's commands do what it says", async () => {
  const unread = page("docs/guide.md").split(/^## /m).slice(1);
  await using pat = new Reader();
  const follow = async (heading: string, input?: string) => {
    const section = unread.shift() ?? "";
    expect(section).toStartWith(`${heading}\n`);
    let printed = "";
    for (const block of blocksOf(section)) printed += await pat.type(block, input);
    return printed;
  };
  const permissions = { ask: ["Bash(rm *)"], allow: ["Write"] };
  pat.write(`${pat.home}/.claude/settings.json`, JSON.stringify({ permissions }));
  pat.write(`${pat.bin}/notify-send`, '#!/bin/sh\necho "$@" >> ~/notified\n', 0o755);
  await pat.type("git init -q && git -c user.name=pat -c user.email=pat@example.com commit -q --allow-empty -m start");
  await pat.bringUp();
  const { builder, reviewer } = pat;

  reviewer.model.when(/May I merge/, ({ latest }) => ({
    shell: `${pat.state}/bin/belay send pat Yes. --reply-to ${/\[(\w{12})\].*May I merge/.exec(latest)?.[1]}`,
  }));
  expect(await follow("Talk")).toMatch(/from reviewer \(re \w+\): Yes\..*at five.*staging.*staging/s);
  await builder.waitForRequest("Use the staging database");

  pat.willFinish(/Add paging|Review the paging/);
  expect(await follow("Give out work")).toMatch(/is open, for builder.*for reviewer.*is open, for shop.*cancelled/s);
  await reviewer.waitForRequest("claude-says-so");
  await pat.rest();

  builder.model.when("tidy up", [builder.asking("rm -rf build")]);
  builder.model.next({ tool: "Write", input: { file_path: `${pat.home}/shop/cart.ts`, content: "" } });
  await pat.type("belay send builder 'tidy up'; belay wait builder --until waiting --timeout 90s");
  await builder.until("a request that can be answered", async () => (await pat.json(["needs"]))[0]?.answerable);
  expect(await follow("See what they are doing")).toMatch(/1 needs you.*rm -rf build.*tidy up.*Do you want to/s);
  expect(await follow("Answer them")).toMatch(/applied: approved.*notify-send\) took the test/s);
  expect(readFileSync(`${pat.home}/notified`, "utf8")).toStartWith("Belay ");
  await pat.rest();

  expect(await follow("Keep them out of each other's files")).toMatch(/cart\.ts +builder +edited/);
  expect(await follow("Add an agent", "y\n")).toMatch(/builder +kept.*tester +started.*its worktree was removed/s);
  expect(await follow("Call it from a script")).toMatch(/builder.*idle/);
  await builder.waitForRequest(/from ci: Run the tests/);
  expect(await follow("When something is wrong")).toMatch(/restarted/);
  expect(unread).toEqual([]);
});

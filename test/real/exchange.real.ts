import { expect } from "bun:test";
import { belay, join, listening, seen } from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

testWith("claude", "codex")("Claude asks Codex a question, and is woken by the answer", async () => {
  await using team = new RealTeam(["claude", "codex"]);
  const claude = await join(team, "claude");
  const codex = await join(team, "codex");
  await Promise.all([listening(claude), listening(codex)]);
  claude.model.next({ shell: `${belay(team)} send project-codex 'which port?' --as project-claude` });
  codex.model.when("which port?", ({ latest }) => {
    const id = /\[(\w+)\] from project-claude/.exec(latest)?.[1];
    return { shell: `${belay(team)} send project-claude 'port 8080' --reply-to ${id} --as project-codex` };
  });
  await claude.ask("ask Codex");
  await claude.waitForRequest(/from project-codex \(re \w+\): port 8080/);
  const [question, answer, ...rest] = await team.json(["hub", "log"]);
  expect([answer.replyTo, rest]).toEqual([question.id, []]);
  await Promise.all([seen(codex, question.id), seen(claude, answer.id)]);
});

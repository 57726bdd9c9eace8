import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import belay from "../../commands/belay.ts";
import type { AnyCommand } from "../../src/cli/command.ts";
import { expectError } from "../support/expect.ts";
import { fill } from "../support/fill.ts";
import { startTeam } from "../support/team.ts";
import { numbered } from "../support/wait.ts";

async function paths(command: AnyCommand, path: string[] = []): Promise<string[][]> {
  const found = [path];
  for (const [name, load] of Object.entries(command.subCommands ?? {})) {
    found.push(...(await paths((await load()).default, [...path, name])));
  }
  return found;
}

test("every command's help has an example, and no colour in a pipe", async () => {
  await using team = await startTeam();
  for (const path of await paths(belay)) {
    const { stdout } = await team.ok([...path, "--help"]);
    expect(stdout).toMatch(/EXAMPLES\n\n {2}.*belay /);
    expect(stdout).not.toContain("\x1b");
  }
  expect((await team.ok(["send", "bob", "--as", "ana", "-h"])).stdout).toContain("EXAMPLES");
  expect(existsSync(team.state)).toBe(false);
});

test("a mistake in the command line is exit 2 with a suggestion, and does nothing", async () => {
  await using team = await startTeam(["ana", "bob"]);
  await team.send("ana", "bob", "kept");
  const cases: [string[], ...string[]][] = [
    [["inbox", "--as", "bob", "--peak"], "unknown flag --peak", '"--peek"'],
    [["inbox", "--as", "bob", "--limit"], "--limit needs a value"],
    [["inbox", "--limit", "--as", "bob"], "--limit needs a value"],
    [["inbox", "--as", "bob", "--limit", "0"], "whole number"],
    [["inbox", "--as", "bob", "--peek=no"], "takes no value"],
    [["inbox", "bob"], 'unexpected argument "bob"'],
    [["inbox", "--constructor"], "unknown flag"],
    [["send", "bob", "-n", "--as", "ana"], "put -- before it"],
    [["send", "--as", "ana", "bob", "try", "ls", "-h"], "nothing was sent", "put -- before it"],
    [["send", "--as", "ana", "bob", "--help", "shows", "it"], "nothing was sent"],
    [["who"], '"belay hub who"'],
    [["send"], "TO is missing", "A name or a room"],
    [["rules"], "HOST is missing", "claude, codex"],
    [[], "needs a command", "belay setup"],
    [["INIT"], '"belay setup"'],
    [["uninstall"], '"belay setup --remove"'],
    [["-v"], '"belay --version"'],
    [["pane", "status"], '"belay pane --status"'],
    [["watch", "--as", "bob", "--timeout", "soon"], "500ms, 90s or 10m"],
    [["hub", "jion", "dev"], '"join"'],
    [["hub"], "needs a command"],
    [["sned"], '"send"'],
    [["nosuch", "--help"], "unknown command"],
    [["help", "hub", "jion"], '"join"'],
    [["hub", "notify", "all", "--as", "bob"], "either a room or --default"],
  ];
  for (const [args, ...phrases] of cases) expectError(await team.belay(args), 2, ...phrases);
  expect(await team.inbox("bob")).toEqual(["kept"]);
});

test("text that looks like a list, a number or a rule is text, and so is anything after --", async () => {
  await using team = await startTeam(["ana", "bob"]);
  for (const words of [["- item one"], ["-", "item"], ["-5 degrees"], ["--- notes"], ["--", "-n"], ["--", "--help"]]) {
    await team.ok(["send", "--as", "ana", "bob", ...words]);
  }
  expect(await team.inbox("bob")).toEqual(["- item one", "- item", "-5 degrees", "--- notes", "-n", "--help"]);
});

test("--as beats BELAY_AS, an empty one of either is unset, and with neither the error lists the names", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const from = async (flags: string[], name: string) =>
    (await team.json(["send", "bob", "x", ...flags], { env: { BELAY_AS: name } }))[0].from;
  expect(await from(["--as", "cy"], "ana")).toBe("cy");
  expect(await from(["--as", ""], "ana")).toBe("ana");
  expectError(await team.belay(["send", "bob", "x"], { env: { BELAY_AS: "" } }), 2, "--as", "ana", "bob");
});

test("the last part of a name is enough for a suggestion", async () => {
  await using team = await startTeam(["shop-claude", "shop-codex"]);
  expectError(await team.belay(["send", "Claude", "x", "--as", "ana"]), 2, 'did you mean "shop-claude"? ');
});

test("an empty team says how to begin, but not to a script", async () => {
  await using team = await startTeam();
  expect((await team.belay(["hub", "who"])).stderr).toContain("belay setup");
  expect(await team.belay(["hub", "who", "--json"])).toMatchObject({ code: 0, stdout: "", stderr: "" });
});

test("a closed pipe ends a listing quietly", async () => {
  await using team = await startTeam(["bob"]);
  await fill(team, "ana", "bob", numbered(5000));
  const result = await team.shell("set -o pipefail; belay hub log | head -1");
  expect([result.code, result.stderr, result.lines.length]).toEqual([0, "", 1]);
});

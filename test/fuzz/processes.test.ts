import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import fc from "fast-check";
import { asAgent } from "../../src/hosts/agents.ts";
import { hosts } from "../../src/hosts/hosts.ts";
import { hostNames } from "../../src/hosts/profile.ts";
import { splitArgs } from "../../src/pane/agents/split-args.ts";
import { invocation } from "../../src/process/match.ts";
import { procSource } from "../../src/process/proc.ts";
import { mountType } from "../../src/runtime/filesystem.ts";
import { Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";
import { runs, textOf, tokenOf } from "./support/fuzz.ts";
import { processOf } from "./support/samples.ts";

const host = fc.constantFrom(...hostNames);
const id = "0a1b2c3d-0000-4000-8000-00000000abcd";
const grammarWords = hostNames.flatMap((name) => Object.values(hosts[name].screen.grammar).flat());
const args = fc.array(tokenOf([...grammarWords, "--", "", "-p", "--model", "resume", "exec", id, `--resume=${id}`]));
const forKernel = (text: string) => text.toWellFormed().replaceAll("\0", "");

test("whatever its arguments, a host is itself or no agent, and another program is never one", () => {
  const runners = fc.constantFrom([], ["node"], ["/usr/bin/node", "--no-warnings"], ["python3", "-u"]);
  const others = fc.constantFrom(["vim"], ["sh", "-c"], ["node", "-e"], ["node", "app.js"], ["grep", "-r"]);
  fc.assert(
    fc.property(host, runners, others, args, (name, runner, other, words) => {
      const agent = asAgent(processOf([...runner, `/opt/bin/${name}`, ...words]));
      if (agent) expect([agent.host, agent.args]).toEqual([name, words]);
      else if (!hosts[name].process.commandLine) expect(hosts[name].process.role(words)).toBe("tool");
      expect(asAgent(processOf([...other, name, ...words]))).toBeUndefined();
    }),
    runs(1000),
  );
});

test("a prompt after -- never turns permission checks off, and a session's id is always one safe word", () => {
  fc.assert(
    fc.property(host, args, args, (name, flags, prompt) => {
      const { unattended, resumeId } = hosts[name].process;
      expect(unattended([...flags, "--", ...prompt])).toBe(unattended([...flags, "--"]));
      expect(resumeId(flags) ?? "none").toMatch(/^\w[\w.:-]*$/);
    }),
    runs(1000),
  );
});

test("a restart keeps no word that holds for one start only, and loses none of the others", () => {
  fc.assert(
    fc.property(host, args, (name, words) => {
      const { grammar } = hosts[name].screen;
      const { flags, spent } = splitArgs(words, grammar);
      const dashes = words.indexOf("--");
      expect([...flags, ...spent].sort()).toEqual(words.filter((_, index) => index !== dashes).sort());
      expect(flags.filter((word) => grammar.once.includes(word.split("=")[0]))).toEqual([]);
    }),
    runs(1000),
  );
});

test("when the matcher names a shell's script, that is the script that the real shell runs", async () => {
  await using team = new Team();
  const scripts = ["one", "two", "pipefail"];
  for (const name of scripts) team.write(name, `echo "ran ${name}" "$@"\n`);
  const options = [
    "-e",
    "-u",
    "-eu",
    "-c",
    "-ec",
    "-n",
    "-s",
    "-o",
    "-eo",
    "+e",
    "--",
    "-",
    "--norc",
    "--rcfile",
    "-t",
  ];
  const words = fc.array(fc.constantFrom(...options, ...scripts, ...scripts), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(words, (words) => {
      const found = invocation(["bash", ...words]);
      fc.pre(found.matched);
      const { stdout, success } = Bun.spawnSync(["bash", ...words], { cwd: team.project, env: team.env });
      // A command line that the shell refuses is no running process.
      if (success && found.matched)
        expect(String(stdout)).toEndWith(`${["ran", found.program, ...found.args].join(" ")}\n`);
    }),
    runs(150),
  );
});

test("a real process is read back from /proc, whatever it is named and given", async () => {
  await using team = new Team();
  const text = textOf([")", "(", " ", ") Z 1 ", "\n", "=", "a"], 5).map(forKernel);
  await fc.assert(
    fc.asyncProperty(text, fc.array(text, { maxLength: 3 }), text, async (name, words, value) => {
      const program = `${team.write(`${crypto.randomUUID()}/x`, "")}${name.replaceAll("/", "")}_`;
      symlinkSync("/bin/sh", program);
      const argv = [program, "-c", "echo; read line", ...words];
      const child = team.spawn(argv, { input: null, env: { VALUE: value } });
      await waitFor("it to start", () => child.stdout);
      const status = { pid: child.pid, ppid: process.pid, pgid: child.pid, state: "running" };
      expect(procSource.process(child.pid)).toMatchObject({ ...status, argv });
      expect(procSource.environ(child.pid)?.get("VALUE")).toBe(value);
      expect(procSource.uid(child.pid)).toBe(process.getuid?.());
      child.kill("SIGKILL");
      await child.done;
    }),
    runs(20),
  );
});

test("a folder is on the mount that holds it, whatever that mount is named", () => {
  const octal = (found: string) => `\\${found.charCodeAt(0).toString(8).padStart(3, "0")}`;
  fc.assert(
    fc.property(textOf([" ", " - ", "\\", "\\040", "\t", "a"]), (name) => {
      const point = `/mnt/x${name}x`;
      const table = `1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:9 / ${point.replace(/[ \t\n\\]/g, octal)} rw - virtiofs x rw\n`;
      expect([point, `${point}/in`, `${point}2`].map((path) => mountType(table, path))).toEqual([
        "virtiofs",
        "virtiofs",
        "ext4",
      ]);
    }),
    runs(500),
  );
});

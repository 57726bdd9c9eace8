/** Whatever a program could use in the release is still there. Each list comes from the released executable itself. */
import { expect, test } from "bun:test";
import { Nats } from "../support/linked.ts";
import { screen } from "../support/panes.ts";
import type { Json } from "../support/running.ts";
import { Hooks } from "./agents.ts";
import { type Belay, startWith, type Version } from "./team.ts";

function expectKept(released: string[], today: string[]): void {
  expect(released).not.toBeEmpty();
  expect(released.filter((fact) => !today.includes(fact))).toEqual([]);
}

const help = async (belay: Belay, path: string[]) => (await belay.run([...path, "--help"])).stdout;

/** The command, if this is its help, and each flag with whether it takes a value. */
function flagsIn(text: string, path: string[]): string[] {
  const command = ["belay", ...path].join(" ");
  if (!text.includes(command)) return [];
  const flags = [...text.matchAll(/^ +(--[a-z-]+)([= ]<)?/gm)];
  return [command, ...flags.map(([, flag, value]) => `${command} ${flag}${value ? " VALUE" : ""}`)];
}

test("every command and flag", async () => {
  await using team = await startWith("released");
  const released: string[] = [];
  const today: string[] = [];
  // Only the release's help is read for its commands, since today's may group them in any way.
  const paths: string[][] = [[]];
  for (const path of paths) {
    const text = await help(team.released, path);
    const below = /^COMMANDS\n\n(.*?)\n\n/ms.exec(text)?.[1]?.match(/(?<=^ +)\S+/gm) ?? [];
    paths.push(...below.map((name) => [...path, name]));
    released.push(...flagsIn(text, path));
    today.push(...flagsIn(await help(team.today, path), path));
  }
  expect(released).toContainValues(["belay hub token --revoke", "belay pane start --host VALUE"]);
  expectKept(released, today);
});

/** The path of each field, and again with its type unless it is null. */
function fieldsOf(value: Json, path: string): string[] {
  if (value === null) return [path];
  if (Array.isArray(value)) return [path, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  if (typeof value !== "object") return [path, `${path} is a ${typeof value}`];
  return [path, ...Object.entries(value).flatMap(([key, field]) => fieldsOf(field, `${path}.${key}`))];
}

/** Uses every command that prints JSON, and gives the exit code and the fields of each use. */
async function useEveryCommand(version: Version): Promise<string[]> {
  await using team = await startWith(version);
  const belay = team[version].with({ BELAY_AS: "pat" });
  const facts: string[] = [];
  const run = async (line: string, ...more: string[]) => {
    const { code, json } = await belay.run(["--json", ...line.split(" "), ...more]);
    facts.push(`${line} exits ${code}`, ...fieldsOf(json, `${line}: `));
    return json;
  };
  const up = async (line: string, ...more: string[]) => {
    const running = await belay.up([...line.split(" "), ...more]);
    facts.push(...fieldsOf(running.json, `${line}: `));
    return running;
  };

  await belay.join("bob", "dev");
  for (const line of ["hub join dev", "hub notify mentions dev", "hub notify all --default"]) await run(line);
  const asking = run("send bob question --wait 60s");
  const [{ id }] = await team[version].json(["watch", "--as", "bob", "--owner", "none", "--count", "1"]);
  const answer = await belay.send("bob", "pat", "answer", "--reply-to", id);
  await asking;
  for (const line of ["hub show", "hub requeue", "hub ack", "hub requeue"]) await run(line, answer.id);
  for (const line of ["inbox --peek", "hub send dev hello", "hub log", "hub rooms"]) await run(line);
  const watcher = await up("watch --owner", String(team.spawn(["sleep", "600"]).pid));
  await run("reap --dry-run");
  await run("watch --owner none");
  watcher.kill();
  facts.push(`a signal ends watch with ${(await watcher.done).code}`);
  await run("watch --owner none --timeout 100ms");
  for (const line of ["send nobody hello", "inbox --no-such-flag", "hub remove bob"]) await run(line);

  await run("setup claude --dry-run");
  const agent = await (await Hooks.setUp(team[version], "codex", "turn")).agent().warm();
  await agent.fire("asking", { tool_name: "Bash" });
  for (const line of ["hub who", "doctor", "rules claude", "completions bash", "--version"]) await run(line);
  await agent.kill();

  await team.agent("claude", screen("claude-idle"), { name: "ana" });
  for (const line of ["pane", "pane --status", "pane peek ana", "pane restart ana", "pane stop ana"]) await run(line);
  team.write(`${team.bin}/claude`, `#!/bin/bash\ncat ${team.write("idle", screen("claude-idle").trimEnd())}\nread\n`);
  await run("pane start builder --host claude");
  await run("pane stop builder");
  for (const line of ["setup --remove", "drain emit tests.passed", "drain", "drain -- false"]) await run(line);

  await up("hub serve --port 0 --socket", `${team.root}/hub.sock`);
  for (const line of ["hub token bob", "hub token bob --revoke"]) await run(line);
  const link = await up("hub link --retention 1d", (await Nats.start(team)).url);
  link.kill();
  await link.done;
  for (const line of ["hub link --dismiss", "hub unlink --force", "hub leave dev"]) await run(line);
  for (const line of ["hub remove bob --force", "hub prune --stale 1h --older-than 1d"]) await run(line);
  return [...new Set(facts)];
}

test("every JSON field with its type, and the exit codes", async () => {
  const [released, today] = await Promise.all([useEveryCommand("released"), useEveryCommand("today")]);
  // A use that failed in both would compare as kept, though it shows no field.
  expect(released.filter((fact) => / exits [^0]/.test(fact))).toEqual([
    "watch --owner none exits 3",
    "watch --owner none --timeout 100ms exits 4",
    "send nobody hello exits 2",
    "inbox --no-such-flag exits 2",
    "hub remove bob exits 3",
    "drain -- false exits 1",
  ]);
  expectKept(released, today);
});

async function routes(belay: Belay): Promise<string[]> {
  const [{ url }] = (await belay.up(["hub", "serve", "--port", "0"])).json;
  const headers = { authorization: `Bearer ${await belay.token("pat")}` };
  const { paths }: Json = await (await fetch(`${url}/v1/openapi.json`, { headers })).json();
  return Object.entries<Json>(paths).flatMap(([path, methods]) =>
    Object.entries<Json>(methods).flatMap(([method, { parameters = [] }]) => [
      `${method} ${path}`,
      ...parameters.map(({ name }: Json) => `${method} ${path} ${name}`),
    ]),
  );
}

async function tools(belay: Belay): Promise<string[]> {
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`;
  const [{ result }] = (await belay.run(["hub", "mcp", "--as", "pat"], { input })).json;
  return result.tools.flatMap(({ name, inputSchema: { properties, required = [] } }: Json) => [
    `${name} needs: ${required.toSorted()}`,
    ...Object.keys(properties).map((argument) => `${name} takes ${argument}`),
  ]);
}

test.each([
  ["route and its parameters", routes],
  ["MCP tool and its arguments", tools],
])("every %s", async (_, list) => {
  await using team = await startWith("released");
  expectKept(await list(team.released), await list(team.today));
});

import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { ConfigFile } from "../../src/config/parse.ts";
import { exitCodes } from "../../src/errors.ts";
import type { Json } from "../support/running.ts";
import { repository, Team } from "../support/team.ts";
import { firstColumn, found, prose, section } from "./pages.ts";

const reference = prose("docs/reference.md");

/** Each command's synopsis, and that with each of its flags: `belay send TO [TEXT…] --key KEY`. */
const facts = (synopsis: string, flags: string[]) => [synopsis, ...flags.map((flag) => `${synopsis} ${flag}`)];

async function fromHelp(team: Team, path: string[]): Promise<string[]> {
  const { stdout } = await team.ok([...path, "--help"]);
  const [usage = ""] = found(stdout, /^USAGE .*\[OPTIONS\](.*)/gm);
  const positionals = found(usage, /(<.+?>|\[.+?\])/g).map((word) => word.replace(/[<>]/g, ""));
  const flags = found(stdout, /^ +(--[a-z]\S*)/gm).map((flag) =>
    flag.replace(/=<(.*)>/, (_, value: string) => ` ${value.toUpperCase()}`),
  );
  const subCommands = found(found(stdout, /^[A-Z -]*COMMANDS\n\n(.*?)\n\n/gms).join("\n"), /^ +(\S+)/gm);
  const below = await Promise.all(subCommands.map((name) => fromHelp(team, [...path, name])));
  return [...facts(["belay", ...path, ...positionals].join(" "), flags), ...below.flat()];
}

function fromReference(): string[] {
  const common = firstColumn(section(reference, "Every command"));
  return found(reference, /^### `(belay.*)`$/gm).flatMap((synopsis) => {
    const body = section(reference, `\`${synopsis}\``);
    const aliases = found(body, /Short for `(.+?)`/g).map((long) => synopsis.replace(/^belay \w+/, long));
    return [synopsis, ...aliases].flatMap((each) => facts(each, [...firstColumn(body), ...common]));
  });
}

function expectSame(documented: string[], real: string[]): void {
  expect(real).not.toBeEmpty();
  expect({
    undocumented: real.filter((fact) => !documented.includes(fact)),
    notReal: documented.filter((fact) => !real.includes(fact)),
  }).toEqual({ undocumented: [], notReal: [] });
}

test("the reference has exactly the commands, arguments and flags of --help", async () => {
  await using team = new Team();
  expectSame(fromReference(), await fromHelp(team, []));
});

function keysOf(schema: Json, path: string): string[] {
  if (schema.type === "optional") return keysOf(schema.wrapped, path);
  if (schema.type === "record") return keysOf(schema.value, `${path}.NAME`);
  if (schema.item?.entries) return keysOf(schema.item, `${path}[]`);
  if (!schema.entries) return [path.slice(1)];
  return Object.entries(schema.entries).flatMap(([key, entry]) => keysOf(entry, `${path}.${key}`));
}

test("it has exactly the keys of the config", () => {
  expectSame(firstColumn(section(reference, "Config")), keysOf(ConfigFile, ""));
});

test("it has exactly the exit codes", () => {
  expectSame(found(section(reference, "Exit codes"), /^\| (\d+) \|/gm), Object.values(exitCodes).map(String));
});

test("it has exactly the variables of Belay's own that the source names", () => {
  const own = /\b((?:BELAY|PANE|STUCK)_[A-Z_]+)/g;
  const source = readdirSync(`${repository}/src`, { recursive: true })
    .filter((file) => /\.[jt]s$/.test(String(file)))
    .map((file) => readFileSync(`${repository}/src/${file}`, "utf8"));
  expectSame(found(section(reference, "Environment variables"), own), found(source.join("\n"), own));
});

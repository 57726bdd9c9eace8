import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repository } from "./support/team.ts";

/** Lowest first. A file belongs to the longest entry that its path starts with, and imports only from there or below. */
const layers = [
  ...["src/env.ts", "src/errors.ts", "src/timer.ts", "src/time.ts", "src/wakeup.ts", "src/paths.ts"],
  // It is published by itself.
  "src/drain/library/",
  ...["src/text/", "src/runtime/", "src/log.ts", "src/process/", "src/hosts/profile.ts", "src/project/", "src/edit/"],
  // An upgrade of the private store renews the installed program, and starts the supervisor.
  ...["src/setup/settings.ts", "src/setup/program.ts", "src/agents/supervisor/start.ts", "src/store/"],
  // The config holds names, and the hub reads the config.
  "src/hub/names.ts",
  ...["src/config/", "src/hosts/", "src/hub/"],
  // The hub over HTTP, and then the one place that chooses between that and the local one.
  ...["src/serve/limits.ts", "src/serve/loopback.ts", "src/serve/failures.ts", "src/serve/api/shapes.ts"],
  ...["src/serve/client/", "src/hub/open.ts"],
  ...["src/link/", "src/agents/my-agent.ts", "src/drain/"],
  // A record opens and closes its needs.
  ...["src/agents/reduce.ts", "src/needs/causes.ts", "src/needs/store.ts", "src/needs/alerts/"],
  ...["src/agents/", "src/pane/tmux/", "src/delivery/"],
  ...["src/pane/lines.ts", "src/transcript/"],
  ...[
    "src/setup/",
    "src/reap/",
    "src/watch/",
    "src/team/roster.ts",
    "src/team/worktrees.ts",
    "src/pane/",
    "src/needs/",
    "src/team/files/",
    "src/hooks/",
    "src/agents/supervisor/",
    "src/agents/local.ts",
    "src/team/files/manage.ts",
    "src/team/files/format.ts",
  ],
  ...[
    "src/status/",
    "src/team/",
    // It lists the operations of every layer.
    "src/hub/table.ts",
    "src/serve/",
    "src/web/",
    "src/backup/",
    "src/import/",
    "src/doctor/",
    "src/cli/",
    "src/completions/",
    "commands/",
    "src/main.ts",
  ],
];

const files = ["src", "commands"]
  .flatMap((top) => readdirSync(`${repository}/${top}`, { recursive: true }).map((file) => `${top}/${file}`))
  .filter((file) => /(?<!\.d)\.ts$/.test(file))
  .map((path) => ({ path, text: readFileSync(`${repository}/${path}`, "utf8") }));

function layerOf(path: string): number {
  const [longest] = layers.filter((layer) => path.startsWith(layer)).sort((a, b) => b.length - a.length);
  if (!longest) throw new Error(`${path} is in no layer: add its folder to this test`);
  return layers.indexOf(longest);
}

/** Imports of types and lazy ones count too. */
function importsOf(text: string): string[] {
  return Array.from(text.matchAll(/(?:from |import\()"([^"]+)"/g), (found) => found[1] as string);
}

function targetsOf(path: string, text: string): string[] {
  return importsOf(text)
    .filter((name) => /^\..*\.ts$|^#runtime/.test(name))
    .map((name) => (name.startsWith("#") ? "src/runtime/" : join(dirname(path), name)));
}

test("no file imports itself, however indirectly", () => {
  // An operation is given the hub that calls it, and a route the threads that run it, so their types name each other.
  const counted = (path: string, text: string) =>
    /^src\/(hub|serve)\//.test(path) ? text.replace(/^import type [^;]*;/gm, "") : text;
  const targets = new Map(files.map(({ path, text }) => [path, targetsOf(path, counted(path, text))]));
  const visited = new Set<string>();
  const cyclesFrom = (path: string, way: string[]): string[] => {
    if (way.includes(path)) return [[...way.slice(way.indexOf(path)), path].join(" > ")];
    if (visited.has(path)) return [];
    visited.add(path);
    return (targets.get(path) ?? []).flatMap((target) => cyclesFrom(target, [...way, path]));
  };
  expect(files.flatMap(({ path }) => cyclesFrom(path, []))).toEqual([]);
});

test("imports run one way", () => {
  const upward = files.flatMap(({ path, text }) =>
    targetsOf(path, text)
      .filter((target) => layerOf(target) > layerOf(path))
      .map((target) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test("only a runtime's own folder speaks to Bun or Deno", () => {
  const direct = /\b(Bun|Deno)\.[a-zA-Z]|"bun(:\w+)?"|versions\.(bun|deno)|runtime\/(bun|deno)\/\w+\.ts"/;
  const outside = files.filter(({ path }) => !/^src\/runtime\/(bun|deno)\//.test(path));
  expect(outside.filter(({ text }) => direct.test(text)).map(({ path }) => path)).toEqual([]);
});

test("time is read and waited for only through the clock that tests can move", () => {
  const direct = /\b(Date|performance)\.now\(|(?<!\.)\bset(Timeout|Interval)\(|AbortSignal\.timeout|new Date\(\)\./;
  // The web page runs in a browser, on that one's clock.
  const outside = files.filter(
    ({ path }) => !/^src\/(timer?\.ts|web\/|drain\/library\/|runtime\/(bun|deno)\/)/.test(path),
  );
  expect(outside.filter(({ text }) => direct.test(text)).map(({ path }) => path)).toEqual([]);
});

test("a host's own folder is reached only through the registry", () => {
  const outside = files.filter(({ path }) => !path.startsWith("src/hosts/"));
  const reaching = outside.filter(({ text }) => importsOf(text).some((name) => /\/hosts\/\w+\//.test(name)));
  expect(reaching.map(({ path }) => path)).toEqual([]);
});

/** Which tests `npm test` runs, and which are left to `npm run test:full`. */
import { readFileSync } from "node:fs";
import { type Suite, testFiles } from "./suites.ts";
import { modelPreload, repository } from "./team.ts";

const slowFolders = /^test\/(install|release|soak)\//;

/** These run on a second release of nats-server too. */
const linkTests = /^test\/(cli\/link\/|soak\/cluster)/;

/** Ends the name of a command-line test that `npm test` repeats on Deno. */
const denoMark = /\[Deno too\]/;

const all = testFiles("test/**/*.test.ts").filter((file) => !file.startsWith("test/darwin/"));
const cli = testFiles("test/cli/**/*.test.ts");
const env = { BELAY_TEST_RUNTIME: "deno" };

export const quick: Suite[] = [
  { name: "quick", files: all.filter((file) => !slowFolders.test(file)), perCore: 3 },
  {
    name: "deno-quick",
    files: cli.filter((file) => denoMark.test(readFileSync(`${repository}/${file}`, "utf8"))),
    perCore: 2,
    env,
    only: denoMark,
  },
];

export const rest: Suite[] = [
  { name: "deno", files: cli, perCore: 2, env },
  {
    name: "newer-nats",
    files: all.filter((file) => linkTests.test(file)),
    perCore: 3,
    env: { BELAY_TEST_NATS: "newer" },
  },
  { name: "slow", files: all.filter((file) => slowFolders.test(file)), perCore: 1 },
];

/** What is particular to macOS, and the tests of delivery and of processes again, on the model of its kernel. */
export const darwin: Suite = {
  name: "darwin",
  files: ["darwin/*", "process/identity", "cli/delivery", "cli/process/{binding,reap,takeover}"].flatMap((name) =>
    testFiles(`test/${name}.test.ts`),
  ),
  perCore: 2,
  env: { BELAY_TEST_RUNTIME: "darwin", BUN_OPTIONS: modelPreload },
};

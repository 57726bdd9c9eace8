/** Which tests `npm test` runs, and which are left to `npm run test:full`. */
import { readFileSync } from "node:fs";
import { type Suite, testFiles } from "./suites.ts";
import { repository } from "./team.ts";

const slowFolders = /^test\/(install|release|soak)\//;

/** These run on a second release of nats-server too. */
const linkTests = /^test\/(cli\/link\/|soak\/cluster)/;

/** Ends the name of a command-line test that `npm test` repeats on Deno. */
const denoMark = /\[Deno too\]/;

const all = testFiles("test/**/*.test.ts");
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

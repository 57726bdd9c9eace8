/** Writes dist/belay and the `belay/drain` library; with `--release [PLATFORM…]`, dist/release instead. */
import { mkdirSync } from "node:fs";
import * as v from "valibot";
import { compile, scratchFolder } from "./build/compile.ts";
import { buildLibrary } from "./build/library.ts";
import { profile } from "./build/profile.ts";
import { platforms, release } from "./build/release.ts";
import { buildWeb } from "./build/web.ts";

const dist = `${import.meta.dir}/dist`;
const entry = `${import.meta.dir}/src/main.ts`;

const [flag, ...named] = process.argv.slice(2);
if ((flag !== undefined && flag !== "--release") || !v.is(v.array(v.picklist(platforms)), named)) {
  console.error(`usage: bun build.ts [--release [PLATFORM…]]\nthe platforms are ${platforms.join(", ")}`);
  process.exit(2);
}

await buildWeb();
using scratch = scratchFolder();
const bytecodeOrder = await profile(entry, scratch.path);
if (flag) await release(entry, `${dist}/release`, named.length > 0 ? named : platforms, bytecodeOrder);
else {
  mkdirSync(dist, { recursive: true });
  await Promise.all([
    compile(entry, `${dist}/belay`, { bytecodeOrder }),
    buildLibrary(`${import.meta.dir}/src/drain/library`, dist),
  ]);
}

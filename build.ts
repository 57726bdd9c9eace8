import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { trim } from "./build/trim.ts";

const dist = `${import.meta.dir}/dist`;
const outfile = `${dist}/belay`;
const draft = `${outfile}.${process.pid}`;
const library = `${import.meta.dir}/src/drain/library`;

// Node and Deno run no TypeScript from node_modules, so `belay/drain` ships as JavaScript and declarations.
const tsc = Bun.resolveSync("typescript/package.json", import.meta.dir).replace(/package\.json$/, "bin/tsc");
const declarations = Bun.spawn([process.execPath, tsc, "-p", library], { stdio: ["ignore", "inherit", "inherit"] });
await Bun.build({ entrypoints: [`${library}/drain.ts`], outdir: dist, target: "node", format: "esm" });

async function compile(bytecodeOrder?: string[]): Promise<void> {
  await Bun.build({
    entrypoints: [`${import.meta.dir}/src/main.ts`],
    // Split bytecode lets each command load only its own modules, and each file that it loads has a cost.
    bytecode: true,
    splitting: true,
    minChunkSize: 100_000,
    format: "esm",
    minify: true,
    // The current folder is someone else's repository: nothing in it may configure the executable.
    compile: { outfile: draft, autoloadDotenv: false, autoloadBunfig: false, bytecodeOrder, ...{ trim } },
  });
}

/** Runs the commands whose start-up matters, and gives the files that list the code each one used. */
function profile(scratch: string): string[] {
  const run = (command: string, env = {}) => {
    const result = Bun.spawnSync([draft, ...command.split(" ")], { cwd: scratch, env: { HOME: scratch, ...env } });
    if (!result.success) throw new Error(`belay ${command} failed: ${result.stderr}`);
  };
  run("hub join --as me");
  return ["inbox --as me", "send me text --as me", "hook claude Stop"].map((command, index) => {
    run(command, { BUN_BYTECODE_ORDER_OUT: `${scratch}/${index}` });
    return `${scratch}/${index}`;
  });
}

// Start-up is mostly page faults, so the second build puts the code that those commands use side by side.
await compile();
const scratch = mkdtempSync(`${tmpdir()}/belay-build-`);
try {
  await compile(profile(scratch));
} finally {
  rmSync(scratch, { recursive: true });
}

// Renaming leaves running watchers on the old file instead of failing on a busy one.
renameSync(draft, outfile);
process.exitCode = await declarations.exited;

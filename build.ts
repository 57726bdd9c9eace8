import { renameSync } from "node:fs";

const dist = `${import.meta.dir}/dist`;
const outfile = `${dist}/belay`;
const draft = `${outfile}.${process.pid}`;
const library = `${import.meta.dir}/src/drain/library`;

// Node and Deno run no TypeScript from node_modules, so `belay/drain` ships as JavaScript and declarations.
const tsc = Bun.resolveSync("typescript/package.json", import.meta.dir).replace(/package\.json$/, "bin/tsc");
const declarations = Bun.spawn([process.execPath, tsc, "-p", library], { stdio: ["ignore", "inherit", "inherit"] });
await Bun.build({ entrypoints: [`${library}/drain.ts`], outdir: dist, target: "node", format: "esm" });

await Bun.build({
  entrypoints: [`${import.meta.dir}/src/main.ts`],
  // Split bytecode lets each command load only its own modules.
  bytecode: true,
  splitting: true,
  format: "esm",
  minify: true,
  // The current folder is someone else's repository: nothing in it may configure the executable.
  compile: { outfile: draft, autoloadDotenv: false, autoloadBunfig: false },
});

// Renaming leaves running watchers on the old file instead of failing on a busy one.
renameSync(draft, outfile);
process.exitCode = await declarations.exited;

import { renameSync } from "node:fs";

const outfile = `${import.meta.dir}/dist/belay`;
const draft = `${outfile}.${process.pid}`;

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

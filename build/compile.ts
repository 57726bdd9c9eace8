import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { trim } from "./trim.ts";

type CompileOptions = Pick<Bun.CompileBuildOptions, "target" | "executablePath" | "bytecodeOrder"> &
  Pick<Bun.BuildConfig, "plugins">;

/** A short command is over before compiled code would repay the threads that compile it. See `prepareToServe`. */
const jitPolicy = 20;

export function scratchFolder(): { path: string } & Disposable {
  const path = mkdtempSync(`${tmpdir()}/belay-build-`);
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true }) };
}

/** Compiles to `outfile`, which is whole at every moment. A process that runs the old file keeps it. */
export async function compile(
  entry: string,
  outfile: string,
  { plugins, ...options }: CompileOptions = {},
): Promise<void> {
  const draft = `${outfile}.${process.pid}`;
  // The current folder is someone else's repository: nothing in it may configure the executable.
  const compile = { ...options, outfile: draft, autoloadDotenv: false, autoloadBunfig: false, trim, jitPolicy };
  await Bun.build({
    entrypoints: [entry],
    // Split bytecode lets each command load only its own modules, and each file that it loads has a cost.
    bytecode: true,
    splitting: true,
    minChunkSize: 100_000,
    format: "esm",
    minify: true,
    plugins,
    compile,
  });
  renameSync(draft, outfile);
}

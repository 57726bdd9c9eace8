import { execa } from "execa";

/** Node and Deno run no TypeScript from node_modules, so `belay/drain` ships as JavaScript and declarations. */
export async function buildLibrary(source: string, outdir: string): Promise<void> {
  const tsc = Bun.resolveSync("typescript/package.json", source).replace(/package\.json$/, "bin/tsc");
  await Promise.all([
    execa(process.execPath, [tsc, "-p", source]),
    Bun.build({ entrypoints: [`${source}/drain.ts`], outdir, target: "node", format: "esm" }),
  ]);
}

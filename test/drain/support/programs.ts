import { repository, type Team } from "../../support/team.ts";

/** The runtimes that `belay/drain` is for. */
export const runtimes = {
  bun: [process.execPath],
  node: [Bun.which("node") as string],
  deno: [`${repository}/node_modules/deno/deno`, "run", "-A"],
};

/** Bundles a program of this folder with the SDK, so that a hundred runs start quickly. */
export async function bundle(team: Team, name: string): Promise<string> {
  const entrypoints = [`${import.meta.dir}/${name}.mjs`];
  await Bun.build({ entrypoints, outdir: team.root, naming: `${name}.mjs`, target: "node" });
  return `${team.root}/${name}.mjs`;
}

/** Calls `run` for 0 to `count` - 1, a few at a time. */
export async function repeat(count: number, run: (index: number) => Promise<void>): Promise<void> {
  let next = 0;
  const worker = async () => {
    while (next < count) await run(next++);
  };
  await Promise.all([worker(), worker(), worker()]);
}

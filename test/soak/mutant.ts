import { repository, type Team } from "../support/team.ts";

/** In the source file that has `find`, puts `replace` in its place. */
export interface Patch {
  find: string;
  replace: string;
  /** Only in this folder of the repository. */
  folder?: string;
}

/** Compiles Belay with its source patched on the way in, and gives the executable. The product has no such switches. */
export async function buildMutant(team: Team, patches: Patch[]): Promise<string> {
  const outfile = `${team.root}/mutant`;
  const applied: Patch[] = [];
  const patcher: Bun.BunPlugin = {
    name: "patcher",
    setup: (build) =>
      void build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
        const source = await Bun.file(path).text();
        const fitting = patches.filter(({ find, folder = "" }) => source.includes(find) && path.includes(folder));
        applied.push(...fitting);
        return { contents: fitting.reduce((text, { find, replace }) => text.replace(find, replace), source) };
      }),
  };
  await Bun.build({
    entrypoints: [`${repository}/src/main.ts`],
    plugins: [patcher],
    bytecode: true,
    splitting: true,
    format: "esm",
    compile: { outfile, autoloadDotenv: false, autoloadBunfig: false },
  });
  const misfit = patches.find((patch) => applied.filter((each) => each === patch).length !== 1);
  if (misfit) throw new Error(`exactly one source file must have: ${misfit.find}`);
  return outfile;
}

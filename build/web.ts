/** Bundles the web page into dist/web, from where src/serve/page/assets.ts imports it as text. */
import { resolve } from "node:path";

const root = resolve(import.meta.dir, "..");

export async function buildWeb(): Promise<void> {
  const { outputs } = await Bun.build({
    entrypoints: [`${root}/src/web/main.tsx`, `${root}/src/web/styles/main.css`],
    naming: "[name].[ext]",
    jsx: { runtime: "automatic", importSource: "preact", development: false },
    minify: true,
  });
  // As .txt, no tool takes them for modules, or misses them before the first build.
  for (const output of outputs) await Bun.write(`${root}/dist/web/${output.path}.txt`, output);
}

if (import.meta.main) await buildWeb();

/** Writes the executable that `BELAY_TEST_RUNTIME=darwin` runs: Belay for this machine, on the model. */
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { compile } from "../../../build/compile.ts";
import { modelExecutable, repository } from "../team.ts";
import { darwinPlugin } from "./plugin.ts";

export async function buildOnModel(): Promise<void> {
  mkdirSync(dirname(modelExecutable), { recursive: true });
  await compile(`${repository}/src/main.ts`, modelExecutable, { plugins: [darwinPlugin] });
}

if (import.meta.main) await buildOnModel();

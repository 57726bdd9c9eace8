/**
 * Pi overwrites its command line with `pi`, which is also the name of other programs. So its extension tells the real
 * one, which is kept in a file for as long as that process lives.
 */
import * as v from "valibot";
import { orUndefined } from "../../errors.ts";
import { stateDir } from "../../paths.ts";
import { liveness, storedIdentity } from "../../process/identity.ts";
import { readProcess } from "../../process/read.ts";
import type { Process } from "../../process/source.ts";
import { nodeFs, readText } from "../../runtime/files.ts";

const Told = () => v.object({ argv: v.array(v.string()) });

const folder = () => `${stateDir()}/command-lines`;
const fileOf = (process: Process) => `${folder()}/${encodeURIComponent(storedIdentity(process))}`;

export function toldCommandLine(process: Process): string[] | undefined {
  return orUndefined(() => v.parse(Told(), JSON.parse(readText(fileOf(process)) ?? "")).argv);
}

/** Call it from a hook, whose parent is the Pi that tells. */
export function keepCommandLine(json: unknown): void {
  const told = v.safeParse(Told(), json);
  const parent = told.success && readProcess(process.ppid);
  // It tells again after /new, when a check may be reading the file.
  if (!parent || toldCommandLine(parent)) return;
  const { mkdirSync, readdirSync, rmSync, writeFileSync } = nodeFs();
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder())) {
    if (liveness(orUndefined(() => decodeURIComponent(name))) === "dead")
      rmSync(`${folder()}/${name}`, { force: true });
  }
  // It may have an API key.
  writeFileSync(fileOf(parent), JSON.stringify(told.output), { mode: 0o600 });
}

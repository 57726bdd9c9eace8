/** Proves on this machine what Belay needs of its system. It touches neither the user's state nor their tmux. */
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { release, tmpdir } from "node:os";
import { runtimeName } from "#runtime/traits";
import manifest from "../../../package.json" with { type: "json" };
import { env } from "../../env.ts";
import { BelayError, errorMessage } from "../../errors.ts";
import { system } from "../../process/read.ts";
import { endingSignals } from "../../runtime/signals.ts";
import { type Finding, fault, ok } from "../finding.ts";
import { proofs } from "./proofs.ts";
import { Scratch } from "./scratch.ts";

function scratchRoot(): string {
  try {
    return realpathSync(mkdtempSync(`${tmpdir()}/belay-`));
  } catch (cause) {
    const hint = "set TMPDIR to a folder that you can write";
    throw new BelayError(`cannot make a scratch folder in ${tmpdir()}`, { hint, cause });
  }
}

/** A report is for strangers to read. */
function withoutPaths(text: string, root: string): string {
  const home = env("HOME") ?? "";
  const plain = text.replaceAll(root, "SCRATCH");
  return home.length > 1 ? plain.replaceAll(home, "~") : plain;
}

/** Gives the name of the signal instead, if one ended it. */
export async function selfTest(): Promise<Finding[] | string> {
  const stop = new AbortController();
  for (const name of endingSignals()) process.on(name, () => stop.abort(name));
  const sandbox = system.sandboxed();
  const machine = `Belay ${manifest.version} on ${runtimeName()}, ${process.platform} ${release()} ${process.arch}`;
  const fix = sandbox ? "run it outside the sandbox too" : "report it as a bug, with all of this output";
  const root = scratchRoot();
  try {
    const findings = await Promise.all(
      Object.entries(proofs).map(async ([check, prove]) => {
        try {
          using scratch = new Scratch(`${root}/${check}`, stop.signal);
          return { check, ...(await prove(scratch)) };
        } catch (error) {
          return { check, ...fault(withoutPaths(errorMessage(error), root), fix) };
        }
      }),
    );
    return (
      stop.signal.reason ?? [{ check: "system", ...ok(`${machine}${sandbox ? ", in a sandbox" : ""}`) }, ...findings]
    );
  } finally {
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }
}

import { execa, type Options } from "execa";
import { startTimer } from "../timer.ts";

/** execa's `timeout` ends the program, but then waits for its output to close, which a wrapper's child may never do. */
export async function runWithin<const Given extends Options & { timeout: number }>(
  program: string,
  args: string[],
  options: Given,
) {
  const child = execa(program, args, options);
  const cancel = startTimer(options.timeout, () => {
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  });
  try {
    return await child;
  } finally {
    cancel();
  }
}

/** `npm run soak`: starts each part of the fault run in namespaces of its own. Exits 1 on a violation. */
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { errorMessage } from "../../src/errors.ts";
import { buildRelease } from "../release/executable.ts";
import { unshare } from "../support/container.ts";
import { type Options, readOptions, usage } from "./options.ts";

let parts: Options[];
try {
  parts = readOptions(process.argv.slice(2), process.env);
} catch (error) {
  console.error(`${errorMessage(error)}\nusage: ${usage}`);
  process.exit(2);
}

let child: Bun.Subprocess | undefined;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child?.kill("SIGKILL"));

for (const options of parts) {
  const { part, seed, messages, rounds, kinds } = options;
  if (rounds > 0 && kinds.includes("upgrade")) options.release = await buildRelease();
  console.log(`the ${part}, seed ${seed}: ${messages} messages and ${rounds} rounds of faults`);
  // A socket's path is short, and TMPDIR may not be.
  const folder = realpathSync(mkdtempSync("/tmp/belay-soak-"));
  // With a session of its own, the first process makes this a container, in which watchers can tell who has died.
  const inside = ["setsid", process.execPath, `${import.meta.dir}/inside.ts`, folder, JSON.stringify(options)];
  // It plays a person, so it has no variable of an agent that runs it.
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
  child = Bun.spawn([...unshare, "--net", ...inside], { env, stdio: ["pipe", "inherit", "inherit"] });
  const code = await child.exited;
  if (code === 0 || child.signalCode) rmSync(folder, { recursive: true });
  else console.log(`its timeline, stores and logs are kept in ${folder}`);
  if (code !== 0) process.exitCode = 1;
  if (child.signalCode) process.exit(code);
}

/** `npm run soak`: starts the fault run in PID and mount namespaces of its own. Exits 1 on a violation. */
import { mkdtempSync, realpathSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { errorMessage } from "../../src/errors.ts";
import { unshare } from "../support/container.ts";
import { type Options, readOptions, usage } from "./options.ts";

let options: Options;
try {
  options = readOptions(process.argv.slice(2), process.env);
} catch (error) {
  console.error(`${errorMessage(error)}\nusage: ${usage}`);
  process.exit(2);
}

console.log(`seed ${options.seed}: ${options.messages} messages, ${options.faults} faults planned`);
const folder = realpathSync(mkdtempSync(`${tmpdir()}/belay-soak-`));
// With a session of its own, the first process makes this a container, in which watchers can tell who has died.
const inside = ["setsid", process.execPath, `${import.meta.dir}/inside.ts`, folder, JSON.stringify(options)];
const child = Bun.spawn([...unshare, ...inside], { stdio: ["pipe", "inherit", "inherit"] });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill("SIGKILL"));
process.exitCode = await child.exited;
rmdirSync(folder);

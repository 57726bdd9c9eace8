// Prints each signal that it gets. SIGUSR2 ends it, and the wrapper passes signals on in order.
import { writeSync } from "node:fs";

for (const name of ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGALRM"]) {
  process.on(name, () => writeSync(1, `got ${name}\n`));
}
process.on("SIGUSR2", () => process.exit(0));
setInterval(() => {}, 1000);
writeSync(1, `ready ${process.pid} ${process.ppid}\n`);

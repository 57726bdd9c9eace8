/** The first process of the run's namespace. When it exits, the kernel ends whatever is left and frees the disk. */
import { check } from "./check/check.ts";
import { leftovers } from "./check/leftovers.ts";
import { checkStores } from "./check/stores.ts";
import { drive } from "./drive.ts";
import type { Options } from "./options.ts";
import { pump } from "./pipes.ts";
import { report } from "./report.ts";

if (process.pid !== 1) throw new Error("this mounts a disk, so start it with: npm run soak");
const [folder, json] = process.argv.slice(2) as [string, string];
const options: Options = JSON.parse(json);

// Standard input ends when whoever started the run has died.
Bun.stdin.text().then(() => process.exit(1));
pump();
const { world, cut } = await drive(options, folder);
const seconds = performance.now() / 1000;
const { ledger } = world;
world.stores.readRest(`${world.state}/mail`);
const verdicts = {
  finished: cut ? [`it was cut short at ${world.accepted} messages, since ${cut}`] : [],
  ...check(ledger),
  processes: leftovers(),
  store: await checkStores(world),
};
await Bun.write(Bun.stdout, report(options, seconds, ledger, verdicts));
process.exit(Object.values(verdicts).flat().length > 0 ? 1 : 0);

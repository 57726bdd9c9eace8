/** The first process of the run's namespace. When it exits, the kernel ends whatever is left and frees the disk. */
import { mkdirSync } from "node:fs";
import { check } from "./check/check.ts";
import { checkLink, checkStores } from "./check/stores.ts";
import { must } from "./disk.ts";
import { Drive } from "./drive.ts";
import { describeProcesses, keepEvidence } from "./evidence.ts";
import { pump } from "./pipes.ts";
import { commandOf, descendants } from "./processes.ts";
import { report } from "./report.ts";
import { World } from "./world.ts";

if (process.pid !== 1) throw new Error("this mounts a disk, so start it with: npm run soak");
const [folder, json] = process.argv.slice(2) as [string, string];

// Standard input ends when whoever started the run has died.
Bun.stdin.text().then(() => process.exit(1));
must("ip", "link", "set", "lo", "up");
mkdirSync(`${folder}/run`);
must("mount", "-t", "tmpfs", "-o", "mode=700", "soak", `${folder}/run`);
pump();
const world = new World(JSON.parse(json), `${folder}/run`);
const drive = new Drive(world);

// An error of the run's own is a failure like any other, and leaves the same evidence.
const broke = Promise.withResolvers<string>();
const blame = (error: unknown) => `the run itself failed: ${(error as Error).stack ?? error}`;
for (const event of ["uncaughtException", "unhandledRejection"])
  process.on(event, (error) => broke.resolve(blame(error)));
const cut = await Promise.race([drive.run().catch(blame), broke.promise]);
process.removeAllListeners("uncaughtException").removeAllListeners("unhandledRejection");
const scene = cut ? describeProcesses(world) : [];
world.disk.free();
await drive.end();

const checkedAt = performance.now();
const leftovers = descendants().map((pid) => `still running: ${commandOf(pid)}`);
world.stores.readRest(`${world.state}/mail`);
const store = await checkStores(world);
const verdicts = {
  finished: cut ? [`it was cut short at ${world.accepted} messages, since ${cut}`] : [],
  ...check(world.ledger, drive.team !== undefined),
  ...(drive.team && { linked: checkLink(world) }),
  processes: leftovers,
  store,
};
const failed = Object.values(verdicts).some(({ length }) => length > 0);
const evidence = failed ? [...scene, ...keepEvidence(world, verdicts, folder)] : [];
await Bun.write(Bun.stdout, report(world, { verdicts, evidence, checkedAt, ways: drive.team?.agents.ways }));
process.exit(failed ? 1 : 0);

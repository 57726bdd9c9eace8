/** No task is lost, has two owners, or is closed without its asker being owed the news. */
import { type Ledger, overlap, type TaskCall } from "../ledger.ts";

/** Whatever a command confirmed is so in a store that was live at some moment of that call. */
function unstored({ taskCalls, stores }: Ledger): string[] {
  return taskCalls.flatMap((call) => {
    const { kind, id, name } = call;
    const holds = stores.some((store) => {
      const task = overlap(store, call) && store.tasks.get(id);
      return task && (kind === "add" || (task.owner === name && (kind === "take" || task.state === "done")));
    });
    return holds ? [] : `${name}'s ${kind} of ${id} was confirmed, and is lost`;
  });
}

/** Only a restore can undo a take. */
function twoOwners({ taskCalls, faults }: Ledger): string[] {
  const first = new Map<string, TaskCall>();
  return taskCalls
    .filter(({ kind }) => kind === "take")
    .flatMap((take) => {
      const before = first.get(take.id);
      first.set(take.id, take);
      if (!before) return [];
      const between = { from: Math.min(before.from, take.from), until: take.until };
      const undone = faults.some((fault) => fault.kind === "restore store" && overlap(fault, between));
      return undone ? [] : `${take.id} has two owners: ${before.name} and ${take.name}`;
    });
}

function untold({ stores, results }: Ledger): string[] {
  return stores.flatMap((store) =>
    [...store.tasks].flatMap(([id, { state, news }]) => {
      const last = store === stores.at(-1);
      if (state !== "done") return last ? `${id} was left ${state}` : [];
      if (news !== 1) return `${id} is closed, and its asker was owed ${news} messages of that`;
      return last && !results.some((body) => body.endsWith(`result of ${id}`)) ? `${id}'s result was never read` : [];
    }),
  );
}

export function checkTasks(ledger: Ledger) {
  return { "tasks kept": unstored(ledger), "one owner": twoOwners(ledger), "askers told": untold(ledger) };
}

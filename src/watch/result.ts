/** `task add --wait`. */
import { stdoutChannel } from "../delivery/channels/stdout.ts";
import { disarm, escapeBody, textLine } from "../delivery/frame.ts";
import { BelayError, exitCodes, TimeoutError } from "../errors.ts";
import type { Actor, Hub, Message } from "../hub/hub.ts";
import { stateLine } from "../hub/tasks/format.ts";
import { closingOf, isClosed, type Task } from "../hub/tasks/task.ts";
import { log } from "../log.ts";
import { Output, outputKind } from "../runtime/output.ts";
import { jsonLine } from "../text/escape.ts";
import { after } from "../time.ts";
import { followMyAgent } from "./binding/owner.ts";
import { Stop, signalExitCode } from "./stop.ts";

/** An asker that closes its own task gets no mail, and so no word that anything has changed. */
const lookMs = 2_000;

const repliesMax = 64;

function resultLine(task: Task, json: boolean): string {
  return json ? disarm(jsonLine(task)) : `${stateLine(task)}${task.result ? `: ${escapeBody(task.result)}` : ""}`;
}

/** Prints a task's result once it is closed, and marks the mail that brings it. Gives the exit code. */
export async function awaitResult(
  hub: Hub,
  me: Actor,
  added: Task,
  { timeoutMs, json }: { timeoutMs: number; json: boolean },
) {
  const { id } = added;
  // Once its agent has died, the result would go to a file that nobody reads.
  const died = followMyAgent();
  const reader = await hub.read(me, { repliesTo: id });
  try {
    await log.info(`${stateLine(added)}; waiting for its result`);
    using stop = new Stop<"owner died">(stdoutChannel(textLine), timeoutMs);
    stop.when(() => (died() ? "owner died" : undefined));
    let latest = added;
    do {
      const replies: Message[] = await reader.take(repliesMax);
      const task = await hub.task(id);
      const news = closingOf(task);
      latest = task;
      // These stay pending. They may be why the result will not come.
      for (const reply of replies) if (reply.id !== news) await log.info(textLine(reply));
      if (isClosed(task.state) && !died()) {
        // A script may want only the exit code. Then nobody has read the result, and it stays pending.
        const shown = outputKind() !== "nowhere" && (await new Output().write(`${resultLine(task, json)}\n`, stop));
        if (shown && news) await reader.settle([news]);
        return task.state === "done" ? exitCodes.done : exitCodes.failed;
      }
      const look = new AbortController();
      const cancel = after(lookMs, () => look.abort());
      await reader.changed(AbortSignal.any([stop.signal, look.signal])).finally(cancel);
    } while (!stop.signal.aborted);
    const hint = `${stateLine(latest)}, and its result will come as mail. See: belay task show ${id}`;
    if (stop.reason === "timeout") throw new TimeoutError(`task ${id} was not closed in time`, { hint });
    if (died()) throw new BelayError(`the agent that was waiting for task ${id} has exited`, { hint });
    return signalExitCode(stop.reason) ?? exitCodes.failed;
  } finally {
    await reader.close();
  }
}

import { execa } from "execa";
import type { HandlerConfig } from "../../config/drain.ts";
import { TimeoutError } from "../../errors.ts";
import { homeDir } from "../../paths.ts";
import { exists } from "../../runtime/files.ts";
import { jsonLine, quoted } from "../../text/escape.ts";
import { after, pause } from "../../time.ts";
import { handlerVariable, killHandler } from "./kill-handler.ts";
import type { HandlerEvent } from "./session.ts";

/** Enough of a handler's last output to say why it failed. */
const tailCharactersMax = 300;

/** How long output may trail the exit. A child that the handler left running can hold the pipes for ever. */
const trailMsMax = 50;

/** Runs a `[[drain.handlers]]` command with the event on its standard input. `echo` gets all that it prints. */
export async function runHandler(
  { run: [program = "", ...args], timeout }: HandlerConfig,
  event: HandlerEvent,
  stop: AbortSignal,
  echo?: (text: string) => void,
): Promise<void> {
  const mark = crypto.randomUUID();
  const child = execa(program.replace(/^~(?=\/)/, homeDir), args, {
    input: `${jsonLine({ ...event, session: event.session ?? null })}\n`,
    cwd: [event.cwd, homeDir()].find((folder) => folder && exists(folder)) ?? "/",
    env: { [handlerVariable]: mark, ...(event.traceparent && { TRACEPARENT: event.traceparent }) },
    // Off the terminal, so that the Ctrl-C which ended the command does not end its handlers too.
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) throw new Error(`cannot run ${quoted(program)} (${(await child).code})`);
  let tail = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      tail = (tail + text).slice(-tailCharactersMax);
      echo?.(text);
    });
  }
  let late = false;
  const end = () => {
    late = true;
    killHandler(pid, mark);
  };
  stop.addEventListener("abort", end);
  const cancel = timeout === undefined ? undefined : after(timeout, end);
  const [code, signal] = await new Promise<[number | null, string | null]>((resolve) =>
    child.once("exit", (...status) => resolve(status)),
  );
  cancel?.();
  stop.removeEventListener("abort", end);
  await Promise.race([child, pause(trailMsMax)]);
  if (late) throw new TimeoutError(`it timed out after ${timeout} ms`);
  if (code === 0) return;
  const said = !echo && tail.trim() ? `, saying ${quoted(tail.trim(), tailCharactersMax)}` : "";
  throw new Error(`${signal ? `it was ended by ${signal}` : `it exited with ${code}`}${said}`);
}

import { environment, extraDescriptors, hiddenDescriptors } from "../../runtime/inherited.ts";
import { native } from "../../runtime/libc.ts";
import { type Change, changeOf } from "../../runtime/spawn.ts";
import { elapsedMs, every } from "../../time.ts";
import { launch } from "./launch.ts";
import { SignalProbe } from "./signal-probe.ts";
import { ignoredSignals, ignoring, inForeground, type Passed, passedOn, runtimeIgnored } from "./signals.ts";

const getpgid = native("getpgid", ["i32"]);

/** Two signals in a row can leave one mark on the probe, and the runtime can report each a little late. */
const echoMs = 100;

/** Backs up SIGCHLD, which the caller may have blocked, and keeps the event loop alive. */
const lookMs = 1000;

const numbers = Object.values(passedOn);
const fromKeys: Passed[] = ["SIGINT", "SIGQUIT", "SIGTSTP", "SIGWINCH"];

export type End = { exitCode: number } | { killedBy: number };

/** The command, in the wrapper's own process group and on its terminal. Make it before opening any file. */
export class Child {
  pid: number | undefined;
  /** Ctrl-Cs so far. */
  interrupts = 0;
  /** Told of each Ctrl-C that comes after the command has ended. */
  onLateInterrupt: (() => void) | undefined;
  readonly #descriptors = extraDescriptors();
  readonly #inherited = hiddenDescriptors(this.#descriptors);
  readonly #ignored = ignoredSignals();
  /** Signals that the group got and the runtime has yet to report, and until when each one's echoes may come. */
  readonly #marked = new Set<number>();
  readonly #echoUntil = new Map<number, number>();
  #probe: SignalProbe | undefined;
  #endedAt: number | undefined;

  /** Runs it to its end. Throws if it cannot start. */
  run(command: string[], variables: Record<string, string>): Promise<End> {
    const env = environment(variables);
    // The ignored ones too, since the command may choose to handle them.
    for (const name of Object.keys(passedOn) as Passed[]) process.on(name, () => this.#received(name));
    let look = () => {};
    process.on("SIGCHLD", () => look());
    const pid = ignoring(this.#ignored, () =>
      launch(command, { env, keep: this.#inherited, defaults: runtimeIgnored }),
    );
    this.pid = pid;
    this.#probe = SignalProbe.start(numbers, this.#descriptors);
    return new Promise((resolve) => {
      look = async () => {
        let change = this.#endedAt === undefined ? changeOf(pid) : undefined;
        while (change && "stoppedBy" in change) change = await this.#stop(pid, change.stoppedBy);
        if (!change) return;
        this.#endedAt = elapsedMs();
        stopLooking();
        this.#probe?.end();
        resolve(change);
      };
      const stopLooking = every(lookMs, look);
    });
  }

  async #stop(pid: number, signal: number): Promise<Change | undefined> {
    const { stopWith } = await import("./stopped.ts");
    if (this.#endedAt !== undefined) return undefined;
    const change = stopWith(pid, signal, this.#descriptors);
    // Continuing wipes the probe's mark, and the Ctrl-Z behind this stop may not have been reported yet.
    this.#marked.delete(passedOn.SIGTSTP);
    this.#echoUntil.set(passedOn.SIGTSTP, elapsedMs() + echoMs);
    return change;
  }

  #received(name: Passed): void {
    if (name === "SIGINT" && !this.#ignored.includes(name)) {
      this.interrupts++;
      // The Ctrl-C that ended the command can be reported after its end.
      if (this.#endedAt !== undefined && elapsedMs() - this.#endedAt > echoMs) this.onLateInterrupt?.();
    }
    if (this.pid === undefined || this.#endedAt !== undefined) return;
    if (this.#wentToGroup(name) && getpgid(this.pid) === getpgid(0)) return;
    try {
      process.kill(this.pid, name);
    } catch {
      // It has taken on another user's rights, as sudo does, and the sender could not have signalled it either.
    }
  }

  #wentToGroup(name: Passed): boolean {
    const seen = this.#probe?.saw(numbers);
    if (this.#probe && seen?.length !== 0) {
      // A mark cannot be wiped, so the probe is replaced.
      const used = this.#probe;
      this.#probe = SignalProbe.start(numbers, this.#descriptors);
      for (const number of used.saw(numbers) ?? []) this.#marked.add(number);
      used.end();
    }
    const number = passedOn[name];
    const now = elapsedMs();
    if (this.#marked.delete(number)) this.#echoUntil.set(number, now + echoMs);
    return now < (this.#echoUntil.get(number) ?? 0) || (!seen && fromKeys.includes(name) && inForeground());
  }
}

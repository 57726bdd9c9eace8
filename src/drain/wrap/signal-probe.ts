import { closeFile, exists, readText } from "../../runtime/files.ts";
import { isMac, native } from "../../runtime/libc.ts";
import { changeOf, spawn } from "../../runtime/spawn.ts";

const pipe2 = native("pipe2", ["buffer", "i32"]);
const closeOnExec = 0x80000;

/**
 * Tells a signal that went to the whole process group, as Ctrl-C and `kill -- -PGID` do, from one that went to the
 * wrapper alone. The command has had the first already. No runtime says who sent a signal, so an idle `cat` sits in
 * the group with its signals blocked, and /proc shows which it has been sent. It ends when its input closes.
 */
export class SignalProbe {
  readonly #pid: number;
  readonly #input: number;

  /** Undefined where there can be none. */
  static start(blocked: number[], close: number[]): SignalProbe | undefined {
    const path = isMac ? undefined : ["/bin/cat", "/usr/bin/cat", "/run/current-system/sw/bin/cat"].find(exists);
    const ends = new Int32Array(2);
    if (!path || pipe2(ends, closeOnExec) !== 0) return undefined;
    const [stdin = -1, input = -1] = ends;
    try {
      return new SignalProbe(spawn(["cat"], { path, env: [], quiet: true, stdin, blocked, close }), input);
    } catch {
      closeFile(input);
      return undefined;
    } finally {
      closeFile(stdin);
    }
  }

  private constructor(pid: number, input: number) {
    this.#pid = pid;
    this.#input = input;
  }

  /** The signals, of those given, that it has been sent. Undefined if it cannot tell. */
  saw(numbers: number[]): number[] | undefined {
    const status = readText(`/proc/${this.#pid}/status`) ?? "";
    const pending = /^ShdPnd:\s*\w*(\w{8})$/m.exec(status)?.[1];
    if (!pending || /^State:\s*Z/m.test(status) || !status.includes(`\nPPid:\t${process.pid}\n`)) return undefined;
    return numbers.filter((number) => (Number.parseInt(pending, 16) >>> (number - 1)) & 1);
  }

  end(): void {
    closeFile(this.#input);
    process.kill(this.#pid, "SIGKILL");
    changeOf(this.#pid, true);
  }
}

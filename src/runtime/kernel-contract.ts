/** What Linux and macOS do in different ways, and not just with different numbers. For processes, see `Source`. */

export type OutputKind = "pipe" | "socket" | "terminal" | "file" | "nowhere";

export interface Kernel {
  /** Whether nobody can read any more what is written to `fd`. */
  readerGone(fd: number, kind: OutputKind): boolean;
  /** Whether the reader has taken all that was written to `fd`. */
  drained(fd: number, kind: "pipe" | "socket"): boolean;
  /** Call it once the file has been synced, to outlast a power cut. It opens and closes the file. */
  flushDrive(path: string): void;
  /** Calls `changed` soon after the file is touched. Gives a way to stop, or throws if it cannot be watched. */
  watchFile(path: string, changed: () => void): () => void;
  /** Calls `exited` once the process ends, where the system tells. Gives a way to stop. */
  watchExit(pid: number, exited: () => void): () => void;
}

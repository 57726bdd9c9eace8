import { closeSync, fsyncSync, openSync } from "node:fs";
import { kernel } from "./kernel.ts";

/** Never call it on an open store: closing any descriptor of a file frees all the locks that SQLite holds on it. */
export function syncPath(path: string): void {
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
  kernel.flushDrive(path);
}

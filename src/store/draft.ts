import { closeSync, fsyncSync, openSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { kernel } from "../runtime/kernel.ts";
import { Database } from "./database.ts";
import { companions } from "./file.ts";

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

/** A store that is being made beside the name that it is to get, so that nobody sees it half done. */
export class Draft {
  readonly path: string;

  constructor(target: string) {
    this.path = `${realpathSync(dirname(target))}/${basename(target)}.${crypto.randomUUID()}`;
    closeSync(openSync(this.path, "wx", 0o600));
  }

  async use<Result>(work: (db: Database) => Result | Promise<Result>): Promise<Result> {
    const db = new Database(this.path);
    try {
      return await work(db);
    } finally {
      db.close();
    }
  }

  [Symbol.dispose](): void {
    for (const suffix of ["", "-journal", ...companions]) rmSync(this.path + suffix, { force: true });
  }
}

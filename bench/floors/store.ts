/** The least that a command with a store can do: open it, read a row or commit one, and close it. */
import { Database } from "bun:sqlite";

const steps: Record<string, string> = {
  make: "PRAGMA journal_mode = WAL; CREATE TABLE rows (body TEXT)",
  read: "SELECT 1 FROM rows LIMIT 1",
  commit: "PRAGMA synchronous = FULL; INSERT INTO rows VALUES ('the build is green')",
};

const db = new Database("floor.db");
db.exec(steps[process.argv[2] ?? ""] ?? "");
db.close();

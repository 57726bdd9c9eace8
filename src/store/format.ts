import type { Database } from "./database.ts";

export type Migration = string | ((db: Database) => void);

export interface StoreFormat {
  /** SQLite's `application_id`, which tells this store from any other file. */
  applicationId: number;
  /** The count of migrations. */
  version: number;
  /** Step N takes the store from version N to N + 1. A released step never changes. */
  migrations(): Promise<{ migrations: Migration[]; onCreation?(db: Database): void }>;
}

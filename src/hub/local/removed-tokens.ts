import { privateStoreFile } from "../../paths.ts";
import { exists } from "../../runtime/files.ts";
import { openPrivateStore } from "../../store/private.ts";

/**
 * A removed name's tokens are dead already, but a backup from before the removal would bring them back. No member has id 0.
 * Where the private store is closed, as in a sandbox, a restore sees to it if it can read the store that it replaces.
 */
export async function disownTokens(state: string, { id, name }: { id: number; name: string }): Promise<void> {
  if (!exists(privateStoreFile(state))) return;
  const db = await openPrivateStore(state).catch(() => undefined);
  await db?.write(() => db.run("UPDATE tokens SET member = 0 WHERE member = ? AND name = ?", id, name)).catch(() => {});
  db?.close();
}

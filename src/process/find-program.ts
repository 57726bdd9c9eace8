import { nodeFs } from "../runtime/files.ts";

/** Where a shell in `cwd` with this PATH would find the program. */
export function findProgram(name: string, path: string | undefined, cwd: string): string | undefined {
  const { accessSync, statSync, constants } = nodeFs();
  const { resolve } = process.getBuiltinModule("node:path");
  const folders = name.includes("/") ? [cwd] : (path ?? "/usr/bin:/bin").split(":");
  return folders
    .map((folder) => resolve(cwd, folder, name))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return statSync(file).isFile();
      } catch {
        return false;
      }
    });
}

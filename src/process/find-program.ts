import { env } from "../env.ts";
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

/** Where this process's PATH has the program from any folder. A relative entry would lead into someone's project. */
export function onPath(name: string): string | undefined {
  const folders = (env("PATH") ?? "").split(":").filter((folder) => folder.startsWith("/"));
  return folders.length > 0 ? findProgram(name, folders.join(":"), "/") : undefined;
}

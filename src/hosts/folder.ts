import { homeDir } from "../paths.ts";

/** The folder that `variable` names, else `usual` in the home folder. `variables` may be another process's. */
export function hostFolder(variable: string, usual: string, variables: NodeJS.Dict<string> = process.env): string {
  const home = () => variables.HOME || homeDir();
  const typed = variables[variable]?.replace(/^~(?=\/|$)/, home) || `${home()}/${usual}`;
  return process.getBuiltinModule("node:path").resolve(typed);
}

import { errorMessage, UsageError } from "../errors.ts";
import { configFile } from "../paths.ts";
import { readText } from "../runtime/files.ts";
import type { Config } from "./parse.ts";

export type { Config };

/** The config as it is now. Every section is optional, and so is the file. */
export async function loadConfig(path = configFile()): Promise<Config> {
  let text: string | undefined;
  try {
    text = readText(path);
  } catch (cause) {
    throw new UsageError(errorMessage(cause), { hint: "make it a readable file, or set BELAY_CONFIG to one", cause });
  }
  return text === undefined ? {} : (await import("./parse.ts")).parseConfig(text, path);
}

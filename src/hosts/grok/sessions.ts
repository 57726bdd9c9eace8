/** Where Grok keeps its conversations. */
import { orUndefined } from "../../errors.ts";
import { nodeFs, readText } from "../../runtime/files.ts";
import { hostFolder } from "../folder.ts";

const nameBytesMax = 255;

/** The folder of a project's conversations. Its name is the escaped path, or if that is too long a hash, with the path in `.cwd`. */
export function sessionsFolder(project: string, variables = process.env): string {
  const root = `${hostFolder("GROK_HOME", ".grok", variables)}/sessions`;
  const escaped = (sign: string) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`;
  const name = encodeURIComponent(project).replace(/[!'()*]/g, escaped);
  if (name.length <= nameBytesMax) return `${root}/${name}`;
  const isOwn = (entry: string) => orUndefined(() => readText(`${root}/${entry}/.cwd`))?.trim() === project;
  return `${root}/${orUndefined(() => nodeFs().readdirSync(root).find(isOwn)) ?? name}`;
}

export const beside = (path: string, name: string) => path.replace(/[^/]*$/, name);

/** Hooks name `updates.jsonl`, which lacks what they add after a tool. This file has all that the model is sent. */
export const historyBeside = (path: string) => beside(path, "chat_history.jsonl");

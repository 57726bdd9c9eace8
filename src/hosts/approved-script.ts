/** For a host whose own rules cannot approve Belay's commands and no others, so that a hook must. */
import { approvedLines } from "./setup-parts.ts";

/** Words in which the shell expands nothing, and that neither redirect nor start another command. */
const plainWords = /^(?:[\w@%+=:,./ -]|'[^']*'|"(?:[^"$`\\]|\\.)*"|\\.)*$/;

/** Without a last here-document that is taken as it stands. */
function withoutInput(script: string): string {
  const [first = "", ...rest] = script.split("\n");
  const [, line = "", end] = /^(.*) << ?'(\w+)'$/.exec(first) ?? [];
  return end !== undefined && rest.length > 0 && rest.indexOf(end) === rest.length - 1 ? line : script;
}

/** Whether the script surely runs one approved command, and nothing else. */
export function isApproved(script: string): boolean {
  const line = `${withoutInput(script.replace(/\n+$/, ""))} `;
  const heads = approvedLines().map((head) => `${head} `);
  return heads.some((head) => line.startsWith(head) && plainWords.test(line.slice(head.length)));
}

import * as v from "valibot";

export const nameCharactersMax = 64;
export const namePattern = /^[\w.-]{1,64}$/;

/** Signs Belay's own notices. Nobody can take it, and it is not a member. */
export const systemName = "belay-alerts";

/** A person, agent or room, as typed: `@bob`, `#dev` and `aro:dev` give the bare name. */
export const Name = v.pipe(
  v.string(),
  v.transform((typed) => typed.trim().replace(/^(?:[@#]|aro:)/i, "")),
  v.regex(namePattern, `a name is 1 to ${nameCharactersMax} letters, digits, ".", "_" or "-"`),
);

/** Letter case does not count. Nobody, as a task's owner can be, is the same only as nobody. */
export function sameName(a: string | null | undefined, b: string | null | undefined): boolean {
  return (a ?? "").toLowerCase() === (b ?? "").toLowerCase();
}

export function looksHuman(name: string): boolean {
  return name.toLowerCase().includes("-human-");
}

/** The distinct @-mentions in a body, in lower case. An address such as `ana@bob.org` mentions nobody. */
export function mentionsIn(body: string): string[] {
  const words = body.match(/(?<=(?<![\p{L}\p{N}_@])@)[\w.-]{1,80}/gu) ?? [];
  return [...new Set(words.map((word) => word.toLowerCase()))];
}

/** What `find` gives for the longest spelling that it knows: in `ask @bob.` the full stop may be part of the name. */
export function resolveMention<Found>(mention: string, find: (spelling: string) => Found): Found | undefined {
  for (let end = mention.length; end > 0; end--) {
    const found = find(mention.slice(0, end));
    if (found) return found;
    if (!"._-".includes(mention.charAt(end - 1))) break;
  }
  return undefined;
}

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

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function looksHuman(name: string): boolean {
  return name.toLowerCase().includes("-human-");
}

/**
 * The @-mentions in a body, each as its possible spellings, longest first: in `ask @bob.` the full stop may or may not
 * be part of the name. An address such as `ana@bob.org` mentions nobody.
 */
export function mentionsIn(body: string): string[][] {
  const words = new Set(body.match(/(?<![\p{L}\p{N}_@])@[\w.-]{1,80}/gu));
  return [...words].map((word) => {
    const spellings = [word.slice(1)];
    for (let end = word.length - 1; end > 1 && /[._-]/.test(word.charAt(end)); end--)
      spellings.push(word.slice(1, end));
    return spellings;
  });
}

import { distance } from "fastest-levenshtein";

/** `did you mean "x"? `, ready to lead a hint, or nothing when no candidate is near. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const wanted = typed.toLowerCase().slice(0, 100);
  const near = [...candidates]
    .map((candidate) => {
      const known = candidate.toLowerCase();
      // People shorten a name to its start, or to its last part: "claude" for "shop-claude".
      const shortened = wanted.length > 2 && (known.startsWith(wanted) || known.endsWith(`-${wanted}`));
      return { candidate, edits: shortened ? 1 : distance(wanted, known) };
    })
    .filter(({ edits }) => edits <= Math.max(2, wanted.length / 3))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, 3);
  const best = near.filter(({ edits }) => edits === near[0]?.edits);
  return best.length === 0 ? "" : `did you mean ${best.map(({ candidate }) => `"${candidate}"`).join(" or ")}? `;
}

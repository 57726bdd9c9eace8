import type { ByKeys } from "../decision-profile.ts";

/** A hook could answer too, but Codex shows no dialog while one waits. */
export const codexDecisions: ByKeys = {
  by: "keys",
  keys: { approve: "y", deny: "escape" },
  commandIn(lines) {
    const dialog = lines.slice(lines.findLastIndex((line) => /^ {2}Would you like to run .*\?$/.test(line)));
    const start = dialog.findIndex((line) => line.startsWith("  $ "));
    // The keys can be configured, and the dialog names them.
    const end = dialog.findLastIndex((line) => /^[› ] 1\. Yes, proceed \(y\)$/.test(line));
    const refuses = dialog.slice(end).some((line) => /^[› ] \d\. No, .*\(esc\)$/.test(line));
    return start >= 0 && end > start && refuses
      ? dialog.slice(start, end).map((line, at) => line.slice(at ? 2 : 4))
      : undefined;
  },
};

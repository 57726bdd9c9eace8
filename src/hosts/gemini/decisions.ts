import type { ByKeys } from "../decision-profile.ts";

export const geminiDecisions: ByKeys = {
  by: "keys",
  keys: { approve: "1", deny: "escape" },
  // The command has a frame of its own, within the dialog's.
  commandIn(lines) {
    const dialog = lines.slice(lines.findLastIndex((line) => line.startsWith("│ ╭")));
    const end = dialog.findIndex((line) => line.startsWith("│ ╰"));
    const has = (pattern: RegExp) => dialog.slice(end).some((line) => pattern.test(line));
    const asks = end > 0 && has(/^│ Allow execution of /) && has(/^│ [● ] 1\. Allow once +│$/);
    return asks ? dialog.slice(1, end).map((line) => line.replace(/^│ │|│ │$/g, "")) : undefined;
  },
};

import type { ByKeys } from "../decision-profile.ts";

/** While a hook decides, Copilot shows no dialog. So a hook cannot wait for a person. */
export const copilotDecisions: ByKeys = {
  by: "keys",
  keys: { approve: "1", deny: "escape" },
  // The command has a frame of its own, within the dialog's.
  commandIn(lines) {
    const dialog = lines.slice(lines.findLastIndex((line) => line.startsWith("│ ╭")));
    const end = dialog.findIndex((line) => line.startsWith("│ ╰"));
    const has = (pattern: RegExp) => dialog.slice(end).some((line) => pattern.test(line));
    const asks = end > 0 && has(/^│ Do you want to run this command\? +│$/) && has(/^│ [❯ ] 1\. Yes +│$/);
    // With the last choice selected, a key would be typed into its field.
    const takesKeys = has(/^│ ❯ \d\. Yes/);
    return asks && takesKeys ? dialog.slice(1, end).map((line) => line.replace(/^│ │|│ │$/g, "")) : undefined;
  },
};

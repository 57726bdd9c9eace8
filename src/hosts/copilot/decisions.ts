import type { ByKeys } from "../decision-profile.ts";
import { framedCommand } from "../framed-command.ts";

/** While a hook decides, Copilot shows no dialog. So a hook cannot wait for a person. */
export const copilotDecisions: ByKeys = {
  by: "keys",
  keys: { approve: "1", deny: "escape" },
  commandIn: (lines) =>
    framedCommand(lines, [
      /^│ Do you want to run this command\? +│$/,
      /^│ [❯ ] 1\. Yes +│$/,
      // With the last choice selected, a key would be typed into its field.
      /^│ ❯ \d\. Yes/,
    ]),
};

import type { ByKeys } from "../decision-profile.ts";
import { framedCommand } from "../framed-command.ts";

export const geminiDecisions: ByKeys = {
  by: "keys",
  keys: { approve: "1", deny: "escape" },
  commandIn: (lines) => framedCommand(lines, [/^│ Allow execution of /, /^│ [● ] 1\. Allow once +│$/]),
};

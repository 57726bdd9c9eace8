import type { ByKeys } from "../decision-profile.ts";
import { plainLines } from "./screen.ts";

/** A hook could answer too, but Qwen shows no dialog while one waits. */
export const qwenDecisions: ByKeys = {
  by: "keys",
  keys: { approve: "1", deny: "escape" },
  // The call's heading has the command too, with the model's description. The dialog's copy follows a blank line.
  commandIn(shown) {
    const lines = plainLines(shown);
    const dialog = lines.slice(lines.findLastIndex((line) => line.startsWith("  ? Shell ")));
    const [start, end] = [dialog.indexOf(""), dialog.findLastIndex((line) => /^ {3}Allow execution of: /.test(line))];
    const asks =
      start > 0 && end > start && dialog.slice(end).some((line) => /^ {3}[› ] 1\. Yes, allow once$/.test(line));
    return asks ? dialog.slice(start + 1, end - 1).map((line) => line.slice(5)) : undefined;
  },
};

/** Copilot keeps approvals only by folder, and asks again about any path or address in a message. So a hook gives them. */
import { hasFlag } from "../../process/flags.ts";
import { isApproved } from "../approved-script.ts";
import type { HookInput } from "../hook-profile.ts";

/** An answer here comes before the user's own rules, so with any that deny a tool it leaves the matter to Copilot. */
export function approval({ call, command = "" }: HookInput, args: readonly string[]): unknown {
  const allows = call?.tool === "bash" && !hasFlag(args, "--deny-tool") && isApproved(command);
  return allows ? { behavior: "allow" } : undefined;
}

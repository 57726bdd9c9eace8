/** The file guard's place in a tool's hooks. Whatever fails here, the call goes ahead. */
import { BelayError, errorHint, errorMessage } from "../errors.ts";
import { explainFailure } from "../store/failures.ts";
import type { Guarded } from "../team/files/call.ts";
import { afterCall, beforeCall } from "../team/files/guard.ts";
import { guardMode } from "../team/files/setting.ts";
import type { Hook } from "./decode.ts";
import { writeToHost } from "./stdio.ts";

type Scene = Pick<Guarded, "db" | "connect" | "agent" | "project"> & { guarded?: boolean };

/** Gives whether it refused the call. It never allows one, so the host asks whatever it would have asked. */
export async function guardFiles({ host, event, step, input, profile }: Hook, scene: Scene): Promise<boolean> {
  const excuse = async (thrown: unknown) => {
    const cause = explainFailure(thrown);
    const message = `the file guard could not check a call, which went ahead: ${errorMessage(cause)}`;
    const error = new BelayError(message, { hint: errorHint(cause) });
    await (await import("./failure.ts")).recordFailure(error, host, event);
    return undefined;
  };
  try {
    const mode = await guardMode(scene.guarded === true);
    if (mode === "off") return false;
    const call = { ...scene, mode, input, isEditTool: profile.editTools.includes(input.call?.tool ?? ""), excuse };
    const reason = step === "tool" ? await beforeCall(call) : await afterCall(call);
    if (reason) writeToHost(profile.refuse(event, reason));
    return Boolean(reason);
  } catch (error) {
    await excuse(error);
    return false;
  }
}

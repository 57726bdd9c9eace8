import { UsageError } from "../../errors.ts";
import type { Hub } from "../../hub/hub.ts";

export async function connectHub(_url: string, _token: string | undefined): Promise<Hub> {
  throw new UsageError("BELAY_URL is not supported yet");
}

import { BelayError } from "../errors.ts";
import { Output } from "../runtime/output.ts";
import { jsonLine } from "../text/escape.ts";
import type { Waker } from "./wake-profile.ts";

const output = new Output();

/** Where only code inside the host can prompt a session, its plugin reads these lines and does it. */
export const pluginWaker: Waker = {
  startMs: 1000,
  async wake(_session, text, signal) {
    if (!(await output.write(`${jsonLine({ text })}\n`, { signal }))) throw new BelayError("the plugin has gone");
  },
  gone: () => output.gone(),
};

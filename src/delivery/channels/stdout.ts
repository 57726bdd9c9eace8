import type { Message } from "../../hub/hub.ts";
import { Output, refuseNowhere } from "../../runtime/output.ts";
import type { Channel } from "../loop.ts";

/** A line per message on standard output, each taken by the reader before the next is written. */
export function stdoutChannel(format: (message: Message) => string): Channel {
  // Looked at only when needed, which keeps an empty inbox quick.
  let output: Output | undefined;
  return {
    async put([message], wait) {
      output ??= new Output();
      refuseNowhere(output.kind);
      return Number(await output.write(`${format(message)}\n`, wait));
    },
    gone() {
      output ??= new Output();
      return output.gone();
    },
  };
}

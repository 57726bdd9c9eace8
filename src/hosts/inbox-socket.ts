import { connect } from "node:net";

/** A host reads its socket at once, even while it is busy. */
const acceptMsMax = 5000;

/** Writes a line of JSON for each frame to a session's inbox socket, which answers nothing. */
export function writeToInbox(path: string, frames: unknown[]): Promise<void> {
  return new Promise((resolve, reject) => {
    const socket = connect({ path });
    socket.setTimeout(acceptMsMax, () => socket.destroy(new Error("the session's inbox socket takes nothing")));
    socket.on("error", reject).on("finish", resolve).resume();
    socket.end(frames.map((frame) => `${JSON.stringify(frame)}\n`).join(""));
  });
}

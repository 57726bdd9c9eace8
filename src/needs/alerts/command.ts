/** Runs a route of the config. */
import { errorCode, errorMessage, orUndefined } from "../../errors.ts";
import { exists } from "../../runtime/files.ts";
import { after } from "../../time.ts";
import type { Context } from "./context.ts";
import { type CommandRoute, messageOf, type Notice } from "./routes.ts";

/** Time for a request to a push service. */
export const routeMsMax = 10_000;

/** As a whole word, each stands for the message. Inside a word it could end up in a shell's script. */
const placeholders = new Map<string, (text: string) => string>([
  ["{message}", (text) => text],
  ["{slack}", (text) => JSON.stringify({ text: escapeMarkup(text), mrkdwn: false, parse: "none", ...noPreviews })],
  // Desktops read a notification's body as markup, and notify-send reads backslashes in it.
  ["{markup}", (text) => escapeMarkup(text).replaceAll("\\", "\\\\")],
]);

/** Slack would fetch an address that is in an agent's command. */
const noPreviews = { unfurl_links: false, unfurl_media: false };

const escapeMarkup = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Throws why it failed. What it prints can repeat its arguments, and is dropped. */
export function runCommand({ run, detail }: CommandRoute, need: Notice, { env, dir }: Context): Promise<void> {
  const text = messageOf(need, { detail });
  const [program = "", ...args] = run;
  const about = { BELAY_STATUS: need.status, BELAY_PANE: need.pane ?? "", BELAY_NAME: need.name ?? "" };
  // execa would put the supervisor over its memory for good.
  const { spawn } = process.getBuiltinModule("node:child_process");
  return new Promise((resolve, reject) => {
    const child = spawn(
      program,
      args.map((word) => placeholders.get(word)?.(text) ?? word),
      {
        env: { ...env, ...about, BELAY_MESSAGE: text, BELAY_NEED: need.id, BELAY_KIND: need.kind },
        cwd: exists(dir) ? dir : "/",
        stdio: ["pipe", "ignore", "ignore"],
        // Its own process group, so that the deadline also ends what a script has started.
        detached: true,
      },
    );
    const finish = (failure?: string) => {
      cancel();
      if (failure) reject(new Error(failure));
      else resolve();
    };
    const cancel = after(routeMsMax, () => {
      const { pid } = child;
      if (pid) orUndefined(() => process.kill(-pid, "SIGKILL"));
      finish(`it took more than ${routeMsMax / 1000}s`);
    });
    child.on("error", (error) =>
      finish(errorCode(error) === "ENOENT" ? "there is no such program" : errorMessage(error)),
    );
    child.on("exit", (code, signal) => finish(code === 0 ? undefined : (signal ?? `exit code ${code}`)));
    child.stdin?.on("error", () => {}).end(`${text}\n`);
  });
}

/** Gets word to the people. */
import type { Config } from "../../config/load.ts";
import { orUndefined } from "../../errors.ts";
import type { Hub } from "../../hub/hub.ts";
import { log } from "../../log.ts";
import { printTo } from "../../runtime/print.ts";
import { oneLine } from "../../text/escape.ts";
import { writeLog } from "../log.ts";
import { hubFailed } from "../snapshot.ts";
import { showMessage } from "../tmux/control.ts";

/** Time for a request to a push service. The check waits for it. */
const alertMsMax = 10_000;

/** As a whole word of `pane.alert`, stands for the text. Inside a word it could end up in a shell's script. */
const placeholder = "{message}";

export interface Alert {
  text: string;
  status: string;
  pane: string;
  name: string;
}

async function runAlert([program = "", ...args]: string[], { text, status, pane, name }: Alert): Promise<boolean> {
  const { execa } = await import("execa");
  const result = await execa(
    program,
    args.map((word) => (word === placeholder ? text : word)),
    {
      input: `${text}\n`,
      env: { BELAY_MESSAGE: text, BELAY_STATUS: status, BELAY_PANE: pane, BELAY_NAME: name },
      stdout: "ignore",
      stderr: "ignore",
      timeout: alertMsMax,
      killSignal: "SIGKILL",
      reject: false,
    },
  );
  if (!result.failed) return true;
  const why = result.timedOut ? "it took too long" : (result.code ?? result.signal ?? `exit code ${result.exitCode}`);
  await log.warn(`pane.alert (${oneLine(program)}) failed: ${why}`, "correct it in the config");
  return false;
}

/** Gives whether the word got anywhere that lasts. */
export async function tellPeople(to: { hub: Hub | undefined; config: Config; clients: string[] }, news: Alert) {
  const { hub, config, clients } = to;
  const text = oneLine(news.text);
  if (news.status === "ESCALATED") {
    await writeLog(`ALERT: ${text}`);
    // With stderr gone, the other ways matter all the more.
    orUndefined(() => printTo(2, `ALERT: ${text}\n`));
  }
  const alert = config.pane?.alert;
  const [stored, alerted] = await Promise.all([
    hub?.tellPeople(text).catch(hubFailed),
    alert && runAlert(alert, { ...news, text }),
    showMessage(clients, text),
  ]);
  return stored !== undefined || alerted === true;
}

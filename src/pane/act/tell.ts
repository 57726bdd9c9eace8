/** Gets word to the people, and to the hub's picture of who is doing what. */
import { orUndefined } from "../../errors.ts";
import type { Activity } from "../../hub/hub.ts";
import { log } from "../../log.ts";
import { printTo } from "../../runtime/print.ts";
import { oneLine } from "../../text/escape.ts";
import type { Status } from "../decide.ts";
import { describe, writeLog } from "../log.ts";
import type { PaneRecord } from "../record.ts";
import { hubFailed, type Scene } from "../scene.ts";
import { showMessage } from "../tmux/control.ts";

/** Time for a request to a push service. The check waits for it. */
const alertMsMax = 10_000;

/** As a whole word of `pane.alert`, stands for the text. Inside a word it could end up in a shell's script. */
const placeholder = "{message}";

async function runAlert([program = "", ...args]: string[], record: PaneRecord, text: string): Promise<boolean> {
  const { execa } = await import("execa");
  const result = await execa(
    program,
    args.map((word) => (word === placeholder ? text : word)),
    {
      input: `${text}\n`,
      env: {
        BELAY_MESSAGE: text,
        BELAY_STATUS: record.status,
        BELAY_PANE: record.pane,
        BELAY_NAME: record.tenant?.name ?? "",
      },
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
export async function tellPeople({ hub, server, config }: Scene, record: PaneRecord): Promise<boolean> {
  const text = oneLine(describe(record));
  if (record.status === "ESCALATED") {
    await writeLog(`ALERT: ${text}`);
    // With stderr gone, the other ways matter all the more.
    orUndefined(() => printTo(2, `ALERT: ${text}\n`));
  }
  const alert = config.pane?.alert;
  const [stored, alerted] = await Promise.all([
    hub?.tellPeople(text).catch(hubFailed),
    alert && runAlert(alert, record, text),
    showMessage(server.clients, text),
  ]);
  return stored !== undefined || alerted === true;
}

const byWatchdog = "as seen in its pane";

const troubles: Partial<Record<Status, Activity["state"]>> = {
  WAITING: "waiting",
  LIMITED: "limited",
  STUCK: "stuck",
  DEAD: "dead",
};

function stateOf({ status, tenant }: PaneRecord): Activity["state"] {
  if (status === "ESCALATED") return tenant?.down ? "dead" : "stuck";
  return troubles[status] ?? (tenant?.over ? "ended" : status === "IDLE" ? "idle" : "working");
}

/** Reports a trouble, and its end. `before` is the last status. Between troubles, the agent's hooks know better. */
export async function reportActivity({ hub, members }: Scene, record: PaneRecord, before: Status): Promise<void> {
  const { tenant, status } = record;
  const member = tenant?.name ? members.get(tenant.name.toLowerCase()) : undefined;
  if (!tenant || !member || member.human) return;
  const state = stateOf(record);
  const shown = member.activity?.state;
  const troubled = (it: Status) => it in troubles || it === "ESCALATED";
  const passed = troubled(before) && (state === "ended" || shown === "waiting" || shown === "limited");
  const cleared = passed || shown === "stuck" || shown === "dead";
  // With no hooks nobody else reports, and the hub holds back a loop's mail only from names that have reported.
  const unhooked = shown === undefined || member.activity?.reason === byWatchdog;
  if (state === shown || (tenant.over && status === before) || !(troubled(status) || cleared || unhooked)) return;
  const reason = troubled(status) ? record.reason : byWatchdog;
  await hub?.report({ name: member.name }, { host: tenant.kind, state, reason }).catch(hubFailed);
}

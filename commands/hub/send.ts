import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { errorMessage, UsageError } from "../../src/errors.ts";
import { readBody } from "../../src/hub/body.ts";
import { formatReceipts } from "../../src/hub/format.ts";
import type { TrackedMessage } from "../../src/hub/hub.ts";
import { Name } from "../../src/hub/names.ts";
import { log } from "../../src/log.ts";
import { neverWaitForReaders } from "../../src/runtime/print.ts";
import { keepWarning, warnOfBlocked } from "../../src/status/recipients.ts";
import { lockDeadline } from "../../src/store/waiting.ts";
import { oneLine } from "../../src/text/escape.ts";
import { Duration } from "../../src/text/values.ts";

const formatSent = ({ id, to, receipts }: TrackedMessage) =>
  `sent ${id} to ${oneLine(to)}: ${formatReceipts(receipts)}`;

export default command({
  meta: { name: "send", description: "Send a message to a name or a room" },
  examples: [
    'belay send bob "the build is green"',
    "git diff | belay send dev --key review-42",
    'belay send bob "may I merge?" --wait 10m',
  ],
  args: {
    to: { type: "positional", required: true, schema: Name, description: "A name or a room" },
    text: { type: "positional", required: false, many: true, description: "The message; standard input if none" },
    "reply-to": { type: "string", valueHint: "id", description: "Answer this message; its author gets the reply too" },
    key: { type: "string", valueHint: "key", description: "Make a retry with this key store nothing twice" },
    wait: {
      type: "string",
      valueHint: "duration",
      schema: Duration,
      description: "Wait for a reply, and print only that",
    },
    "or-final": { type: "boolean", description: "With --wait: an agent's final text will do, if it does not reply" },
  },
  async run({ args, print }) {
    const orFinal = args["or-final"];
    if (orFinal && args.wait === undefined) {
      throw new UsageError("nothing was sent, since --or-final needs --wait", { hint: "add, for one, --wait 10m" });
    }
    if (args.wait !== undefined) neverWaitForReaders();
    const body = await readBody(args.text, args.wait);
    using _waits = lockDeadline(args.wait);
    return await asMe(args, async (hub, me) => {
      const sent = await hub.send(me, { to: args.to, body, replyTo: args["reply-to"], key: args.key });
      if (sent.receipts.length === 0) {
        await log.warn(`nobody is owed this message; it is only in the log`, `See: belay hub who ${sent.to}`);
      }
      if (args.wait === undefined) {
        try {
          print(sent, formatSent);
        } catch (error) {
          // Failing now would have the caller send it twice.
          await log.warn(`${formatSent(sent)} (${errorMessage(error)})`);
        }
        await warnOfBlocked(hub, sent);
        return;
      }
      const { awaitReply } = await import("../../src/watch/reply.ts");
      const { warnOfSilence } = await import("../../src/status/silence.ts");
      const over = new AbortController();
      const waiting = async () => {
        await log.info(`${formatSent(sent)}; waiting for a reply`);
        void keepWarning(hub, sent, over.signal);
        warnOfSilence(hub, me, sent.id, over.signal).catch(() => {});
      };
      return awaitReply(hub, me, sent.id, { timeoutMs: args.wait, json: args.json, orFinal, waiting }).finally(() =>
        over.abort(),
      );
    });
  },
});

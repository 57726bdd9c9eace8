import ms from "ms";
import * as v from "valibot";
import { prepareToIdle, prepareToServe } from "#runtime/idle";
import { command } from "../../src/cli/command.ts";
import { Name } from "../../src/hub/names.ts";
import { withLocalHub } from "../../src/hub/open.ts";
import { type Linked, link } from "../../src/link/link.ts";
import { retentionMsMin } from "../../src/link/nats/stream.ts";
import { dismissProblems } from "../../src/link/problems.ts";
import { plural } from "../../src/text/table.ts";
import { Count, Duration } from "../../src/text/values.ts";

const Team = v.pipe(
  v.string(),
  v.trim(),
  v.toLowerCase(),
  v.regex(/^[\w-]{1,32}$/, 'a team is 1 to 32 letters, digits, "_" or "-"'),
);
const Replicas = v.pipe(Count, v.maxValue(5, "JetStream keeps at most 5"));
const Retention = v.pipe(
  v.string(),
  v.transform((typed) => typed.replace(/^\s*forever\s*$/i, "0")),
  Duration,
  v.check(
    (span) => span === 0 || (span >= retentionMsMin && span <= ms("100y")),
    "expected forever, or from 100ms to 100y",
  ),
);

const file = (description: string) => ({ type: "string", valueHint: "file", description }) as const;

function format({ url, team, machine, stream, replicas, retentionMs }: Linked): string {
  const kept = retentionMs === null ? "for ever" : `for ${ms(retentionMs, { long: true })}`;
  return `linked ${machine} to the team ${team} at ${url} (stream ${stream}, ${plural(replicas, "replica")}, kept ${kept})`;
}

export default command({
  meta: { name: "link", description: "Share this machine's hub with a team, through NATS JetStream" },
  examples: [
    "belay hub link nats://nats.example.com --team shop",
    "belay hub link tls://n1.example.com tls://n2.example.com --creds shop.creds --replicas 3 --retention 90d",
  ],
  args: {
    url: { type: "positional", required: false, many: true, description: "NATS servers; NATS_URL if none" },
    team: { type: "string", valueHint: "name", schema: Team, description: 'Each team has its own stream ("default")' },
    machine: {
      type: "string",
      valueHint: "name",
      schema: Name,
      description: "What `hub who` calls this machine (its host name)",
    },
    replicas: {
      type: "string",
      valueHint: "n",
      schema: Replicas,
      description: "Copies of the stream (at first 3 on a cluster, else 1)",
    },
    retention: {
      type: "string",
      valueHint: "duration",
      schema: Retention,
      description: 'How long the stream keeps changes (at first "forever")',
    },
    creds: file("A NATS user's credentials"),
    nkey: file("A NATS user's seed"),
    ca: file("The PEM authority to trust for TLS"),
    cert: file("A PEM client certificate"),
    key: file("Its PEM key"),
    dismiss: { type: "boolean", description: "Only clear the link's problems that `doctor` shows" },
  },
  run({ args, print }) {
    if (!args.dismiss) prepareToIdle({ bursts: true });
    return withLocalHub(async (hub) => {
      if (args.dismiss) {
        return print(
          { dismissed: await dismissProblems(hub.db) },
          ({ dismissed }) => `dismissed ${plural(dismissed, "problem")}`,
        );
      }
      const options = { ...args, urls: args.url, team: args.team ?? "default", retentionMs: args.retention };
      prepareToServe();
      await link(hub, options, (linked) => print(linked, format));
    });
  },
});

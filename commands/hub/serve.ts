import * as v from "valibot";
import { prepareToServe } from "#runtime/idle";
import { requireOperator } from "../../src/agents/operator.ts";
import { command } from "../../src/cli/command.ts";
import { UsageError } from "../../src/errors.ts";
import { defaultConnectionsMax, defaultPort, defaultRateMax } from "../../src/serve/limits.ts";
import { serve } from "../../src/serve/serve.ts";
import { Count } from "../../src/text/values.ts";

const notPort = "expected a port from 0 to 65535";
const Port = v.pipe(v.string(), v.trim(), v.digits(notPort), v.transform(Number), v.maxValue(65535, notPort));
const Host = v.pipe(
  v.string(),
  v.trim(),
  v.transform((typed) => typed.replace(/^\[(.*)\]$/, "$1")),
);

export default command({
  meta: { name: "serve", description: "Offer the hub over HTTP, with a web page; --as says whom its link signs in" },
  examples: [
    "belay hub serve --as ana",
    "belay hub serve --socket /run/belay/hub.sock",
    "belay hub serve --bind 0.0.0.0 --cert cert.pem --key key.pem",
  ],
  args: {
    port: { type: "string", valueHint: "n", schema: Port, description: `${defaultPort} unless given; 0 picks one` },
    bind: { type: "string", valueHint: "address", schema: Host, description: "127.0.0.1 unless given" },
    socket: { type: "string", valueHint: "path", description: "A Unix socket; with --port, both" },
    cert: { type: "string", valueHint: "file", description: "A PEM certificate, for TLS" },
    key: { type: "string", valueHint: "file", description: "Its PEM key" },
    operator: { type: "boolean", description: "Print an operator's link, which lasts until it is revoked" },
    "max-rate": {
      type: "string",
      valueHint: "n",
      schema: Count,
      description: `Requests a second for each name (${defaultRateMax})`,
    },
    "max-connections": {
      type: "string",
      valueHint: "n",
      schema: Count,
      description: `Open requests and streams for each name (${defaultConnectionsMax})`,
    },
  },
  async run({ args, print }) {
    const { port, bind, socket, cert, key, operator } = args;
    if (operator) requireOperator("make an operator's link");
    if (!cert !== !key) throw new UsageError("TLS needs both --cert and --key", { hint: "give both, or neither" });
    const tls = cert && key ? { cert, key } : undefined;
    const onlySocket = socket !== undefined && (port ?? bind ?? tls) === undefined;
    const options = {
      tcp: onlySocket ? undefined : { bind: bind ?? "127.0.0.1", port: port ?? defaultPort, tls },
      socket,
      operator,
      rateMax: args["max-rate"] ?? defaultRateMax,
      connectionsMax: args["max-connections"] ?? defaultConnectionsMax,
    };
    prepareToServe();
    return serve(options, args.as, (addresses) =>
      print(addresses, ({ url, socket, link, as }) =>
        [
          `serving ${url}`,
          socket && socket !== url && `and ${socket}`,
          link && `open the page as ${as}${operator ? ", an operator" : ""}: ${link}`,
        ]
          .filter(Boolean)
          .join("\n"),
      ),
    );
  },
});

import {
  AuthorizationError,
  connect,
  type NatsConnection,
  type NodeConnectionOptions,
  UserAuthenticationExpiredError,
} from "@nats-io/transport-node";
import { errorCode, errorMessage, RefusedError } from "../../errors.ts";

const patience: NodeConnectionOptions = {
  maxReconnectAttempts: -1,
  reconnectTimeWait: 500,
  timeout: 4_000,
  // A network that goes silent is noticed in 12 s, rather than the client's usual minutes.
  pingInterval: 4_000,
  maxPingOut: 2,
  // The client's own resolver asks DNS before it looks in /etc/hosts.
  resolve: false,
  // A stack trace for each request would cost more than the request.
  noAsyncTraces: true,
};

/** The refusal that an error amounts to, if trying again cannot help. */
export function refusal(error: unknown, shown: string): RefusedError | undefined {
  if (error instanceof AuthorizationError || error instanceof UserAuthenticationExpiredError) {
    const hint = "check --creds or --nkey, or NATS_USER and NATS_PASSWORD, or NATS_TOKEN";
    return new RefusedError(`${shown} refused the credentials`, { hint });
  }
  // The message of a failed system call may hold a host's name, which says nothing of TLS.
  const said = (error as NodeJS.ErrnoException | undefined)?.syscall ? "" : errorMessage(error);
  if (!/CERT|SSL|_TLS_|SIGNATURE|\btls\b/.test(`${errorCode(error)} ${said}`)) return undefined;
  return new RefusedError(`no trusted TLS connection to ${shown}: ${errorMessage(error)}`, {
    hint: "use the name in its certificate, give its authority with --ca, and --cert and --key if it asks for them",
  });
}

/** The client stops listening to a socket that it is done with, so a reset that comes after that is thrown at nobody. */
export function isStray(error: unknown): boolean {
  return errorCode(error) === "ECONNRESET" || errorCode(error) === "EPIPE";
}

export function connectNats(options: NodeConnectionOptions, machine: string): Promise<NatsConnection> {
  return connect({ ...patience, ...options, name: `belay ${machine}` });
}

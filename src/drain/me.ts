import { formatIdentity, identify, identityOf } from "../process/identity.ts";

let identity: string | undefined;

/** This process, as the holder of rows. Where it cannot see itself, others find it neither alive nor dead. */
export function me(): string {
  identity ??= formatIdentity(identify(process.pid) ?? identityOf({ pid: process.pid, start: 0 }));
  return identity;
}

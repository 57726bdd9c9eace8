import { errorCode } from "../errors.ts";
import { isPid, ownRealm, readStatus } from "./read.ts";
import { type Realm, type Status, unknownBoot } from "./source.ts";

/** One process, for ever. A pid alone is reused, and means something else in each namespace. */
export interface Identity extends Realm {
  pid: number;
  start: number;
}

/** `unknown`: it may be alive where this process cannot see. Never act on it. */
export type Liveness = "alive" | "dead" | "unknown";

/** The identity of a process that has been read here. */
export function identityOf({ pid, start }: Pick<Status, "pid" | "start">): Identity {
  const realm = ownRealm();
  return realm ? { pid, start, ...realm } : unseenIdentity(pid);
}

/** The identity of whatever has this pid now, if it is alive and can be seen. */
export function identify(pid: number): Identity | undefined {
  const status = readStatus(pid);
  return status && status.state !== "zombie" ? identityOf(status) : undefined;
}

/** Stands for a process that exists but is hidden. Its liveness is always unknown. */
export function unseenIdentity(pid: number): Identity {
  return { pid, start: 0, boot: unknownBoot, namespace: ownRealm()?.namespace ?? crypto.randomUUID() };
}

export function isUnseen({ start, boot }: Identity): boolean {
  return start === 0 && boot === unknownBoot;
}

/** A sandbox on macOS cannot name its boot. There a start is a time of day, which tells boots apart by itself. */
export function isOfEarlierBoot({ boot }: Identity): boolean {
  const own = ownRealm()?.boot ?? unknownBoot;
  return boot !== own && boot !== unknownBoot && own !== unknownBoot;
}

/** The stored form. */
export function formatIdentity({ pid, start, boot, namespace }: Identity): string {
  return `${pid}:${start}:${boot}:${namespace}`;
}

export function storedIdentity(process: Pick<Status, "pid" | "start">): string {
  return formatIdentity(identityOf(process));
}

let own: string | undefined;

/** This process's, stored. Where it cannot see itself, others find it neither alive nor dead. */
export function ownIdentity(): string {
  own ??= formatIdentity(identify(process.pid) ?? unseenIdentity(process.pid));
  return own;
}

/** The pid in a stored identity, whatever has become of that process. With none it is 0, which is nobody's. */
export function pidOf(stored: string | null | undefined): number {
  return Number.parseInt(stored ?? "", 10) || 0;
}

export function parseIdentity(text: string | null | undefined): Identity | undefined {
  const [, pid, start, boot, namespace] = /^(\d{1,10}):(\d{1,15}):([\w-]+):([\w-]+)$/.exec(text ?? "") ?? [];
  return boot && namespace && isPid(Number(pid))
    ? { pid: Number(pid), start: Number(start), boot, namespace }
    : undefined;
}

/** Only the kernel's "no such process" proves it: a hidden process is also missing from the table. */
export function isVacant(pid: number): boolean {
  if (!isPid(pid)) return false;
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}

/** Takes an identity or its stored form. A zombie is dead, and so is anything from an earlier boot. */
export function liveness(of: Identity | string | null | undefined): Liveness {
  const identity = typeof of === "object" ? of : parseIdentity(of);
  const realm = ownRealm();
  if (!identity || !realm || !isPid(identity.pid) || isUnseen(identity)) return "unknown";
  if (isOfEarlierBoot(identity)) return "dead";
  if (identity.namespace !== realm.namespace) return "unknown";
  const status = readStatus(identity.pid);
  if (!status) return isVacant(identity.pid) ? "dead" : "unknown";
  return status.start === identity.start && status.state !== "zombie" ? "alive" : "dead";
}

/** As by Ctrl-Z. What is queued for it is not lost, however long that lasts. */
export function isSuspended(stored: string | null): boolean {
  return readStatus(pidOf(stored))?.state === "stopped";
}

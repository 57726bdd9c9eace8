/**
 * `posix_spawn` and `waitpid`. Not execa: it takes longer to load than a wrapped `true` may run, and no runtime's own
 * child process reports a stop, or hands on ignored signals, extra descriptors and bytes that are not UTF-8.
 */
import { fixedBytes, signalSet, stringArray, type Word } from "./c-data.ts";
import { cString, isMac, native, systemError } from "./libc.ts";

const posixSpawn = native("posix_spawn", ["buffer", "buffer", "buffer", "buffer", "buffer", "buffer"]);
const initAttributes = native("posix_spawnattr_init", ["buffer"]);
const setFlags = native("posix_spawnattr_setflags", ["buffer", "i32"]);
const setDefaults = native("posix_spawnattr_setsigdefault", ["buffer", "buffer"]);
const setMask = native("posix_spawnattr_setsigmask", ["buffer", "buffer"]);
const initActions = native("posix_spawn_file_actions_init", ["buffer"]);
const addDup = native("posix_spawn_file_actions_adddup2", ["buffer", "i32", "i32"]);
const addOpen = native("posix_spawn_file_actions_addopen", ["buffer", "i32", "buffer", "i32", "i32"]);
const addClose = native("posix_spawn_file_actions_addclose", ["buffer", "i32"]);
const waitpid = native("waitpid", ["i32", "buffer", "i32"]);

const flags = { defaults: 0x4, mask: 0x8, newSession: isMac ? 0x400 : 0x80 };
const readWrite = 2;

export interface SpawnOptions {
  env: Word[];
  /** The file to run, if it is not the first word. */
  path?: string;
  /** Descriptors to hand on, and to withhold, whatever their close-on-exec flags say. */
  keep?: number[];
  close?: number[];
  /** The standard streams are /dev/null, but for `stdin`. */
  quiet?: boolean;
  stdin?: number;
  /** In a session of its own. */
  detached?: boolean;
  blocked?: number[];
  /** Signals to set to their default action, though this process ignores them. */
  defaults?: number[];
}

const errorNames: Record<number, string> = { 2: "ENOENT", 7: "E2BIG", 8: "ENOEXEC", 13: "EACCES", 20: "ENOTDIR" };

/** Gives the pid. A failure throws with its `code`. */
export function spawn(argv: Word[], options: SpawnOptions): number {
  const { path = String(argv[0]), keep = [], close = [], blocked = [], defaults = [] } = options;
  const attributes = fixedBytes();
  initAttributes(attributes);
  setFlags(attributes, flags.defaults | flags.mask | (options.detached ? flags.newSession : 0));
  setDefaults(attributes, signalSet(defaults));
  setMask(attributes, signalSet(blocked));
  const actions = fixedBytes();
  initActions(actions);
  if (options.quiet) for (const fd of [0, 1, 2]) addOpen(actions, fd, cString("/dev/null"), readWrite, 0);
  if (options.stdin !== undefined) addDup(actions, options.stdin, 0);
  // Duplicating a descriptor onto itself clears its close-on-exec flag.
  for (const fd of keep) addDup(actions, fd, fd);
  for (const fd of close) addClose(actions, fd);
  const pid = new Int32Array(1);
  const failure = posixSpawn(pid, cString(path), actions, attributes, stringArray(argv), stringArray(options.env));
  if (failure !== 0) throw systemError(`run ${path}`, errorNames[failure] ?? `errno ${failure}`);
  return pid[0] as number;
}

export type Change = { exitCode: number } | { killedBy: number } | { stoppedBy: number };

const waitFlags = { noHang: 1, stops: 2 };

/** What has become of a child since the last call, if anything. With `block`, waits for its end. */
export function changeOf(pid: number, block = false): Change | undefined {
  const status = new Int32Array(1);
  if (waitpid(pid, status, block ? 0 : waitFlags.noHang | waitFlags.stops) !== pid) return undefined;
  const [low, high] = [(status[0] as number) & 0x7f, ((status[0] as number) >> 8) & 0xff];
  return low === 0 ? { exitCode: high } : low === 0x7f ? { stoppedBy: high } : { killedBy: low };
}

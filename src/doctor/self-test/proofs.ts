/** Each uses the system as Belay does, and throws what it found wrong. */
import { writeFileSync } from "node:fs";
import { run } from "#runtime/run";
import { selfCommand } from "#runtime/self";
import { errorCode } from "../../errors.ts";
import { tmux } from "../../pane/tmux/tmux.ts";
import { mailDir } from "../../paths.ts";
import { formatIdentity, identify, liveness } from "../../process/identity.ts";
import { readCwd, readEnviron, readProcess, readStatus, readUid } from "../../process/read.ts";
import { readTable } from "../../process/table.ts";
import { kernel } from "../../runtime/kernel.ts";
import { isLocked, tryLock } from "../../runtime/lock.ts";
import { note, ok, type Verdict } from "../finding.ts";
import { must, type Scratch, stepMsMax } from "./scratch.ts";

/** Whatever is started ends by itself after this, should the self-test be killed. It outlasts any step. */
const lifeSeconds = 90;
const idle = `exec sleep ${lifeSeconds}`;

const limits = { timeoutMs: stepMsMax, outputBytesMax: 64 * 1024 };

const join = '"$@" hub join --as reader';
const send = (text: string) => `"$@" send reader ${text} --as writer`;
const inbox = '"$@" inbox --as reader';
const watch = (owner: number | "none") => `"$@" watch --as reader --owner ${owner} --timeout ${lifeSeconds}s`;

async function pipes(scratch: Scratch): Promise<Verdict> {
  await scratch.run(`${join} && ${send("alpha")} && ${send("omega")}`);
  // The second line is written only once the first counts as taken, and the reader leaves with one byte of it.
  const reader = 'read -r line; echo "$line"; dd bs=1 count=1 >/dev/null 2>&1';
  const taken = await scratch.run(`${inbox} | { ${reader}; }`, "inbox does not end when its reader closes the pipe");
  must(taken.includes("alpha"), `the first message did not come through a pipe: ${taken}`);
  // A runtime gives its child a socket, and so do most hosts.
  const { status, stdout: left } = await run([...selfCommand(), "inbox", "--as", "reader"], {
    ...limits,
    env: scratch.env,
  });
  must(status === 0, "inbox does not end when its output is a socket");
  must(left.includes("omega"), "a message that nobody read was marked as delivered");
  must(!left.includes("alpha"), "a message that was read is still pending");
  await scratch.run(`${watch("none")} | true`, "an idle watcher outlives its reader");
  return ok("a line that is read is marked, one that is not stays pending, and a closed pipe ends a watcher");
}

async function locks(scratch: Scratch): Promise<Verdict> {
  const path = `${scratch.folder}/lock`;
  const lock = tryLock(path);
  must(lock, "a free lock could not be taken");
  const holder = scratch.start(idle, { stdin: lock.fd });
  lock.release();
  must(isLocked(path) && !tryLock(path), "a lock that another process holds could be taken");
  process.kill(holder.pid, "SIGKILL");
  await scratch.until(() => !isLocked(path), "a lock outlives its holder");
  await scratch.run(join);
  const texts = ["alpha", "gamma", "omega"];
  await Promise.all(texts.map((text) => scratch.run(send(text))));
  const stored = (await scratch.run(inbox)).match(/alpha|gamma|omega/g) ?? [];
  must(stored.sort().join() === texts.join(), `three sends at once stored: ${stored.join(", ")}`);
  return ok("a lock keeps others out until its holder dies, and sends that race are each stored once");
}

async function wakeUps(scratch: Scratch): Promise<Verdict> {
  await scratch.run(join);
  const owner = scratch.start(idle);
  const watcher = scratch.start(watch(owner.pid));
  // A watcher also looks now and then, which would hide a bell that never rings.
  const bell = `${mailDir(scratch.state)}/bell`;
  writeFileSync(bell, "", { flag: "a" });
  let rung = false;
  using _watch = { [Symbol.dispose]: kernel.watchFile(bell, () => (rung = true)) };
  await scratch.run(send("alpha"));
  await scratch.until(() => rung, "a send does not wake a process that waits, so mail comes seconds late");
  await scratch.until(() => watcher.output().includes("alpha") || watcher.exitCode(), "a watcher got no mail");
  must(watcher.exitCode() === undefined, `a watcher ended early: ${watcher.output()}`);
  process.kill(owner.pid, "SIGKILL");
  await scratch.until(watcher.exitCode, "a watcher outlives its owner");
  return ok("a send wakes a process that waits, and a watcher ends with its owner");
}

async function processes(scratch: Scratch): Promise<Verdict> {
  const words = ["two words", "", "line\nbreak", "日本語"];
  const { pid, output } = scratch.start(`echo up; sleep ${lifeSeconds}; exit`, { words });
  await scratch.until(() => output() !== "", "a shell did not start");
  const [found, identity] = [readProcess(pid), identify(pid)];
  must(found && identity, "a child process cannot be seen");
  must(found.ppid === process.pid && found.pgid === pid && !found.forked, "a child's parent or group is misread");
  const args = JSON.stringify(found.argv.slice(-words.length));
  must(args === JSON.stringify(words), `a child's arguments are read as ${args}`);
  must(readUid(pid) === process.getuid?.() && readCwd(pid) === scratch.folder, "a child's user or folder is misread");
  must(readEnviron(process.pid)?.get("PATH") === process.env.PATH, "this process's environment is misread");
  must(liveness(formatIdentity(identity)) === "alive", "a live process does not count as alive");
  must(liveness({ ...identity, start: identity.start - 1 }) === "dead", "a reused pid would pass for its old process");
  const table = readTable();
  must(table.blindSpot || table.get(pid)?.start === identity.start, "a child is missing from the process table");
  process.kill(pid, "SIGSTOP");
  await scratch.until(() => readStatus(pid)?.state === "stopped", "a stopped process is not seen to be");
  process.kill(-pid, "SIGKILL");
  await scratch.until(() => liveness(identity) === "dead", "a killed process does not count as dead");
  const proved = "a process is read exactly, told from one with its pid, and seen to stop and to die";
  return table.blindSpot ? note(`${proved}, but not all can be seen: ${table.blindSpot}`) : ok(proved);
}

async function roundTrip(scratch: Scratch): Promise<Verdict> {
  const { env } = scratch;
  // The whole path may be longer than a socket's can be.
  const own = { env, cwd: scratch.folder, socket: "socket" };
  const version = await run(["tmux", "-V"], { ...limits, env }).catch((error) => {
    if (errorCode(error) !== "ENOENT") throw error;
  });
  if (!version) return note("tmux is not installed, so panes were not tried", "install tmux 3.2 or newer");
  const ask = (...commands: string[][]) => tmux(commands, own);
  const text = "a #{b}; 日本語";
  const program = `exec 3<&0; { read -r line <&3; echo "got $line"; } & ${idle}`;
  let server: string | undefined;
  try {
    await scratch.run(`tmux -u -S socket -f /dev/null new-session -d /bin/sh -c '${program}'`);
    const [pid = 0, pane = 0] = (await ask(["display-message", "-p", "#{pid} #{pane_pid}"])).split(" ").map(Number);
    const identity = identify(pid);
    server = identity && formatIdentity(identity);
    await scratch.until(() => readStatus(pane)?.foregroundPgid === pane, "a pane's foreground process cannot be told");
    await tmux([["load-buffer", "-"], ["paste-buffer"], ["send-keys", "Enter"]], { ...own, input: text });
    const shows = async () => (await ask(["capture-pane", "-p"])).includes(`got ${text}`);
    await scratch.until(shows, "text that was typed into a pane did not come back");
  } finally {
    await ask(["kill-server"]).catch(() => {});
  }
  await scratch.until(() => liveness(server) !== "alive", "the tmux server did not end");
  return ok(`${version.stdout.trim()}: text that is typed into a pane comes back from its screen`);
}

export const proofs = { pipes, locks, "wake-ups": wakeUps, processes, tmux: roundTrip };

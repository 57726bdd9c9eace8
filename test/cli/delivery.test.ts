import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { expectError } from "../support/expect.ts";
import { fill } from "../support/fill.ts";
import { onDarwin, onDeno, startTeam, type Team } from "../support/team.ts";
import { numbered, waitFor } from "../support/wait.ts";

const unread = async (team: Team) => (await team.member("bob")).unread;
const bodiesOf = ({ json }: { json: { body: string }[] }) => json.map(({ body }) => body);

/** A watcher of bob's mail, whose pipe holds a line that nobody reads until `resume` runs `then`. */
async function stalledReader(team: Team, then: string) {
  // On macOS only a pipe with no name tells what it holds.
  const watch = "belay watch --as bob --json";
  const start = onDarwin ? `exec 3< <(exec ${watch})` : `mkfifo pipe; ${watch} >pipe & exec 3<pipe`;
  const script = `${start}; echo $! >&2;
    until read -t 0 <&3; do sleep 0.01; done; echo written >&2; read; ${then}; exec 3<&-; wait`;
  const shell = team.spawn(["bash", "-c", script], { input: null });
  await waitFor("a line in the pipe", () => shell.stderr.includes("written"));
  const resume = () => {
    shell.child.stdin?.end("\n");
    return shell.done;
  };
  return { pid: Number.parseInt(shell.stderr, 10), resume };
}

test.each(["watch", "inbox"])("%s into head -5 leaves three of eight pending, every time", async (reader) => {
  await using team = await startTeam(["bob"]);
  for (let round = 0; round < (onDeno || onDarwin ? 3 : 20); round++) {
    await fill(team, "ana", "bob", numbered(8));
    const result = await team.shell(`set -o pipefail; belay ${reader} --as bob --json | head -5`);
    expect([result.code, ...bodiesOf(result)]).toEqual([0, ...numbered(5)]);
    const left = await team.inbox("bob");
    // On macOS a line that its reader took just before closing cannot be told from one that was thrown away.
    expect(onDarwin && left[0] === "5" ? left.slice(1) : left).toEqual(["6", "7", "8"]);
  }
});

test("what was sent while the watcher was down arrives in order, then new mail is pushed [Deno too]", async () => {
  await using team = await startTeam(["bob"]);
  await team.sendAll("ana", "bob", numbered(3));
  const watcher = team.start(["watch", "--as", "bob", "--json"]);
  await watcher.waitForLines(3);
  expect((await team.member("bob")).listening).toBe(true);
  await team.send("ana", "bob", "4");
  await watcher.waitForLines(4);
  watcher.kill();
  expect(bodiesOf(await watcher.done)).toEqual(numbered(4));
  expect(await team.member("bob")).toMatchObject({ listening: false, unread: 0 });
});

test("mail whose sender died before ringing still arrives", async () => {
  await using team = (await startTeam(["bob"])).useClock();
  await team.send("ana", "bob", "again");
  const watcher = team.start(["watch", "--as", "bob", "--json"]);
  await waitFor("the mark", async () => (await unread(team)) === 0);
  using db = new Database(`${team.state}/mail/mail.db`);
  db.run("PRAGMA busy_timeout = 9000; UPDATE receipts SET state = 0");
  team.skip("3s");
  await watcher.waitForLines(2);
  expect(bodiesOf(watcher)).toEqual(["again", "again"]);
});

test("a line has its id, sender and room", async () => {
  await using team = await startTeam();
  await team.ok(["hub", "join", "dev", "--as", "bob"]);
  const post = await team.send("bob", "dev", "question");
  const { id } = await team.send("ana", "dev", "two\nlines", "--reply-to", post.id);
  expect((await team.ok(["watch", "--as", "bob", "--count", "1"])).lines).toEqual([
    `[${id}] from ana in dev (re ${post.id}): two\\nlines`,
  ]);
});

test("inbox in a loop and a watcher, while four senders run, show each message once and in order", async () => {
  await using team = await startTeam(["bob"]);
  const each = onDeno ? 4 : 20;
  const senders = ["s1", "s2", "s3", "s4"];
  let sending = true;
  const sent = Promise.all(senders.map((from) => team.sendAll(from, "bob", numbered(each)))).finally(() => {
    sending = false;
  });
  const read = await team.json(["inbox", "--as", "bob"]);
  const watcher = team.start(["watch", "--as", "bob", "--json", "--count", String(each)]);
  while (sending || (await unread(team)) > 0) read.push(...(await team.json(["inbox", "--as", "bob"])));
  await sent;
  watcher.kill();
  await watcher.done;
  for (const sender of senders) {
    const views = [read, watcher.json].map((list) =>
      list.filter(({ from }) => from === sender).map(({ body }) => +body),
    );
    for (const view of views) expect(view).toEqual(view.toSorted((a, b) => a - b));
    expect(
      views
        .flat()
        .sort((a, b) => a - b)
        .map(String),
    ).toEqual(numbered(each));
  }
});

test("parallel readers of a backlog never take the same message", async () => {
  await using team = await startTeam(["bob"]);
  for (const sender of ["s1", "s2", "s3"])
    await fill(
      team,
      sender,
      "bob",
      numbered(300).map((n) => `${sender}-${n}`),
    );
  const taken = (await Promise.all(numbered(4).map(() => team.inbox("bob")))).flat();
  expect([taken.length, new Set(taken).size]).toEqual([900, 900]);
});

test("a reader that stalls, then disconnects, leaves pending what it did not take [Deno too]", async () => {
  await using team = await startTeam(["bob"]);
  await fill(team, "ana", "bob", numbered(3));
  const reader = await stalledReader(team, 'read -r line <&3; echo "$line"; until read -t 0 <&3; do sleep 0.01; done');
  expect(await unread(team)).toBe(3);
  expect(bodiesOf(await reader.resume())).toEqual(["1"]);
  expect(await team.inbox("bob")).toEqual(["2", "3"]);
});

test("a long line that is only partly read stays pending", async () => {
  await using team = await startTeam(["bob"]);
  await team.send("ana", "bob", "x".repeat(500_000));
  await team.shell("belay watch --as bob | head -c 100000 >/dev/null");
  expect(await unread(team)).toBe(1);
});

test("a socket that is closed unread leaves the mail pending", async () => {
  await using team = await startTeam(["bob"]);
  await team.send("ana", "bob", "unread");
  // The reader peeks, which takes nothing, and then closes.
  const perl = `use Socket; socketpair(my $r, my $w, AF_UNIX, SOCK_STREAM, 0);
    if (!fork) { close $r; open STDOUT, ">&", $w; exec "belay", "watch", "--as", "bob" }
    close $w; recv($r, my $line, 99, MSG_PEEK); print $line; close $r; wait`;
  expect((await team.spawn(["perl", "-e", perl]).done).stdout).toContain("unread");
  expect(await unread(team)).toBe(1);
});

test("a stalled reader holds back only its sender's mail, and only until its claim lapses", async () => {
  await using team = (await startTeam(["bob"])).useClock();
  await fill(team, "ana", "bob", numbered(2));
  await team.send("cy", "bob", "other");
  await stalledReader(team, ":");
  const second = team.start(["watch", "--as", "bob", "--json", "--count", "3"]);
  await second.waitForLines(1);
  team.skip("10s");
  expect(bodiesOf(await second.done)).toEqual(["other", "1", "2"]);
});

test("after kill -9 the next reader gets everything at once", async () => {
  await using team = await startTeam(["bob"]);
  await fill(team, "ana", "bob", numbered(3));
  const reader = await stalledReader(team, ":");
  process.kill(reader.pid, "SIGKILL");
  await reader.resume();
  expect(await team.inbox("bob")).toEqual(numbered(3));
  expect((await team.member("bob")).listening).toBe(false);
});

test("kill -9 in the middle of a stream loses nothing", async () => {
  await using team = await startTeam(["bob"]);
  await fill(team, "ana", "bob", numbered(3000));
  const shown: string[] = [];
  for (const lines of [1, 40, 90, 200]) {
    const watcher = team.start(["watch", "--as", "bob", "--json"]);
    watcher.child.stdout?.on("data", () => watcher.lines.length >= lines && watcher.kill("SIGKILL"));
    shown.push(...bodiesOf(await watcher.done));
  }
  expect([...new Set([...shown, ...(await team.inbox("bob"))])]).toEqual(numbered(3000));
});

test("a reader that closes ends the watcher while no mail comes", async () => {
  await using team = await startTeam(["bob"]);
  expect((await team.shell("set -o pipefail; belay watch --as bob | true")).code).toBe(0);
});

test("/dev/null is refused, and takes nothing", async () => {
  await using team = await startTeam(["bob"]);
  expectError(await team.shell("belay watch --as bob >/dev/null"), 3, "/dev/null");
  expect((await team.shell("belay inbox --as bob >/dev/null")).code).toBe(0);
  await team.send("ana", "bob", "kept");
  expectError(await team.shell("belay inbox --as bob >/dev/null"), 3, "/dev/null");
  expectError(await team.shell("belay inbox --as bob >/dev/full"), 1, "full");
  expect((await team.shell("belay inbox --as bob >file && cat file")).stdout).toContain("kept");
  expect(await unread(team)).toBe(0);
});

test("--no-ack shows each message once and marks none, and shows it again after a requeue", async () => {
  await using team = await startTeam(["bob"]);
  const { id } = await team.send("ana", "bob", "1");
  const watcher = team.start(["watch", "--as", "bob", "--json", "--no-ack"]);
  await team.send("ana", "bob", "2");
  await watcher.waitForLines(2);
  expect(await unread(team)).toBe(2);
  await team.ok(["hub", "ack", id, "--as", "bob"]);
  await team.ok(["hub", "requeue", id, "--as", "bob"]);
  await watcher.waitForLines(3);
  await team.send("ana", "bob", "3");
  await watcher.waitForLines(4);
  expect(bodiesOf(watcher)).toEqual(["1", "2", "1", "3"]);
});

test("--limit and --count take exactly so many, and --timeout is exit 4 only when short", async () => {
  await using team = await startTeam(["bob"]);
  await fill(team, "ana", "bob", numbered(5));
  expect(await team.inbox("bob", "--limit", "2")).toEqual(["1", "2"]);
  const watch = (...flags: string[]) => team.belay(["watch", "--as", "bob", "--json", ...flags]);
  expect(bodiesOf(await watch("--count", "2"))).toEqual(["3", "4"]);
  const short = await watch("--count", "2", "--timeout", "1s");
  expect([short.code, ...bodiesOf(short)]).toEqual([4, "5"]);
  expectError(await watch("--timeout", "50ms"), 4, "no mail");
  await team.send("ana", "bob", "6");
  expect((await watch("--timeout", "1s")).code).toBe(0);
});

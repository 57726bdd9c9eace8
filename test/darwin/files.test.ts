import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { extraDescriptors } from "../../src/runtime/inherited.ts";
import { kernel } from "../../src/runtime/kernel.ts";
import { queues } from "../support/darwin/kqueue.ts";
import { expectError } from "../support/expect.ts";
import { startTeam, Team } from "../support/team.ts";

test("mail that a reader throws away by closing stays pending, and the command ends", async () => {
  await using team = await startTeam(["bob"]);
  await team.send("ana", "bob", "unread");
  await team.shell("belay inbox --as bob | until read -t 0; do sleep 0.01; done");
  expect(await team.inbox("bob")).toEqual(["unread"]);
});

test("a reader is not gone because it will write no more to its socket, or is a device that cannot be polled", async () => {
  await using team = await startTeam(["bob"]);
  await team.send("ana", "bob", "half open");
  const perl = `use Socket; socketpair(my $r, my $w, AF_UNIX, SOCK_STREAM, 0); shutdown $r, 1;
    if (!fork) { close $r; open STDOUT, ">&", $w; exec "belay", "inbox", "--as", "bob" }
    close $w; print <$r>; wait`;
  expect((await team.spawn(["perl", "-e", perl]).done).stdout).toContain("half open");
  await team.send("ana", "bob", "on the terminal");
  const shown = await team.spawn(["script", "-qec", "belay inbox --as bob >/dev/tty", "/dev/null"], { input: null })
    .done;
  expect(shown.stdout).toContain("on the terminal");
  expect(await team.inbox("bob")).toEqual([]);
});

test("a send empties the drive's cache, or says that it could not, unless the filesystem has no such thing", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const send = (env: Record<string, string>) => team.belay(["send", "bob", "text", "--as", "ana"], { env });
  const log = team.write("flushes", "");
  await send({ MODEL_FLUSHES: log });
  expect(readFileSync(log, "utf8")).toMatch(/^\S+\/mail\/\S+-wal\n$/);
  expect((await send({ MODEL_FLUSH_ERROR: "ENOTSUP" })).code).toBe(0);
  expectError(await send({ MODEL_FLUSH_ERROR: "EIO" }), 1, "EIO");
});

test("a child is not asked to close the kernel queue, which it does not have", async () => {
  await using team = new Team();
  const stop = kernel.watchFile(team.write("bell", ""), () => {});
  expect([queues.size, extraDescriptors().filter((fd) => queues.has(fd))]).toEqual([1, []]);
  stop();
});

test("the self-test passes", async () => {
  await using team = new Team();
  const findings = await team.json(["doctor", "--self-test"]);
  expect(findings.filter(({ status }) => status !== "ok")).toEqual([]);
});

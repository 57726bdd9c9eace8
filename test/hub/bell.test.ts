import { expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Topic } from "../../src/hub/local/bell.ts";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { requireName } from "../../src/hub/local/names.ts";
import { Changes } from "../../src/serve/feeds/changes.ts";
import { waitFor } from "../support/wait.ts";

/** Two connections, which hear each other only through the files, as two processes do. */
async function twoHubs() {
  const state = mkdtempSync(`${tmpdir()}/belay-bell-`);
  const [writer, listener] = [await LocalHub.open(state), await LocalHub.open(state)];
  for (const name of ["ana", "bob", "cy"]) await writer.join({ name }, []);
  return {
    writer,
    listener,
    async [Symbol.asyncDispose]() {
      await Promise.all([writer.close(), listener.close()]);
      rmSync(state, { recursive: true });
    },
  };
}

const [ana, bob] = [{ name: "ana" }, { name: "bob" }];

test("a send rings for its recipient and for all mail, and only a changed report rings for states", async () => {
  await using hubs = await twoHubs();
  const { writer, listener } = hubs;
  const heard: string[] = [];
  const id = (name: string) => requireName(writer.db, name).id;
  const topics: Record<string, Topic> = { bob: id("bob"), cy: id("cy"), mail: "mail", states: "states" };
  const rungBy = async (action: () => Promise<unknown>, last: string) => {
    // Listening afresh puts off the slow look, which wakes every member's reader.
    listener.bell.close();
    const stops = Object.entries(topics).map(([name, topic]) => listener.bell.listen(topic, () => heard.push(name)));
    await action();
    await waitFor(`the bell for ${last}`, () => heard.includes(last));
    for (const stop of stops) stop();
    return heard.splice(0).sort();
  };
  const send = () => writer.send(ana, { to: "bob", body: "hello" });
  const report = () => writer.report(bob, { host: "claude", state: "idle" });
  expect(await rungBy(send, "mail")).toEqual(["bob", "mail"]);
  expect(await rungBy(report, "states")).toEqual(["states"]);
  expect(await rungBy(() => report().then(() => writer.join(ana, ["dev"])), "mail")).toEqual(["mail"]);
});

test("of a thousand listeners in one process, a send wakes the few that share its recipient's bell", async () => {
  await using hubs = await twoHubs();
  const { writer, listener } = hubs;
  const woken = new Set<number>();
  for (let member = 1; member <= 1_000; member++) listener.bell.listen(member, () => woken.add(member));
  await writer.send(ana, { to: "bob", body: "hello" });
  await waitFor("a listener", () => woken.size > 0);
  expect(woken).toContain(requireName(writer.db, "bob").id);
  expect(woken.size).toBe(8);
});

test("the page hears of a changed report, and not of a repeated one", async () => {
  await using hubs = await twoHubs();
  const { writer, listener } = hubs;
  await writer.report(bob, { host: "claude", state: "idle" });
  const source = new Changes(listener).source();
  await source.next();
  const next = source.next().then(() => "changed");
  for (let repeats = 0; repeats < 3; repeats++) {
    await writer.report(bob, { host: "claude", state: "idle" });
    // Nothing is to happen, so there is no condition to wait for.
    expect(await Promise.race([next, Bun.sleep(120)])).toBeUndefined();
  }
  await writer.report(bob, { host: "claude", state: "failed" });
  expect(await next).toBe("changed");
  await source.close();
});

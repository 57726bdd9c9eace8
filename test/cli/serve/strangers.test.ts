import { expect, test } from "bun:test";
import { connect, type Socket } from "node:net";
import { onDeno } from "../../support/team.ts";
import { numbered, waitFor } from "../../support/wait.ts";
import { firstBytes, Served } from "./served.ts";

/** A quarter of the descriptors that the server is given. */
const strangersMax = 40;

async function serveWithFewDescriptors(flags: string): Promise<Served> {
  const team = await new Served().enrol();
  team.server = team.spawn(["bash", "-c", `ulimit -n ${4 * strangersMax}; exec belay hub serve --json ${flags}`]);
  team.url = JSON.parse((await team.server.waitForLines(1))[0] ?? "").url;
  return team;
}

/** Connections that say nothing, half a request, or a whole one without a valid token. */
function strangers({ url }: Served, count: number): { open(): number } & Disposable {
  const { protocol, pathname, hostname, port } = new URL(url);
  const address = protocol === "unix:" ? { path: pathname } : { host: hostname.replace(/[[\]]/g, ""), port: +port };
  const says = ["", "GET /v1/me HT", "GET /v1/me HTTP/1.1\r\nHost: hub\r\nAuthorization: Bearer wrong\r\n\r\n"];
  const sockets = numbered(count).map((_, index): Socket => {
    const socket = connect(address).on("error", () => {});
    socket.write(says[index % says.length] ?? "");
    return socket.resume();
  });
  return {
    open: () => sockets.filter(({ destroyed }) => !destroyed).length,
    [Symbol.dispose]() {
      for (const socket of sockets) socket.destroy();
    },
  };
}

test.each(["--port 0", "--socket hub.sock"])(
  "with %s, strangers who take every descriptor are cut back to the limit, and holders of tokens go on",
  async (flags) => {
    await using team = await serveWithFewDescriptors(flags);
    const stream = await team.events("bob");
    // Deno itself can crash with no descriptor left.
    using crowd = strangers(team, (onDeno ? 2 : 5) * strangersMax);
    await waitFor("the excess to be closed", () => crowd.open() <= strangersMax);
    expect(crowd.open()).toBeGreaterThan(strangersMax / 2);
    await team.ok(["send", "bob", "still here"], team.far("ana"));
    expect(await stream.bodies(1)).toEqual(["still here"]);
  },
);

test("connections that have shown a token do not count, even while they are idle", async () => {
  await using team = await serveWithFewDescriptors("--port 0");
  const idle = numbered(strangersMax + 5).map(() => team.raw("ana", "GET /v1/me"));
  await Promise.all(idle.map(firstBytes));
  using crowd = strangers(team, strangersMax + 5);
  await waitFor("the excess to be closed", () => crowd.open() <= strangersMax);
  expect(idle.filter(({ destroyed }) => destroyed)).toEqual([]);
  for (const socket of idle) socket.destroy();
});

import { expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { isLoopback } from "../../../src/serve/loopback.ts";
import { expectError } from "../../support/expect.ts";
import { Served, startOnSocket, startServed } from "./served.ts";

async function certificate(team: Served, name: string): Promise<void> {
  const subject = "-subj /CN=hub -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
  const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
  expect((await team.shell(`openssl req -x509 -days 1 ${subject} ${key} -out ${name}.pem`)).code).toBe(0);
}

test("it binds loopback, prints its url, and refuses a port in use", async () => {
  await using team = await startServed();
  expect(team.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await (await fetch(`${team.url}/healthz`)).json()).toEqual({ ok: true });
  expectError(await team.belay(["hub", "serve", "--port", new URL(team.url).port]), 3, "is in use");
  expectError(await team.belay(["hub", "serve", "--port", "70000"]), 2, "0 to 65535");
});

test("it warns when exposed without TLS", async () => {
  await using team = await new Served().enrol();
  // In a network namespace of its own, where nothing is really exposed.
  const isolated = ["bwrap", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/", ...team.command];
  const server = team.spawn([...isolated, "hub", "serve", "--bind", "0.0.0.0", "--port", "0"]);
  await server.waitForLines(1);
  expect(server.stderr).toContain("exposed without TLS");
  expect(["127.0.0.2", "::1", "LOCALHOST", "::", "10.0.0.1", "127.0.0.1.example"].map(isLoopback)).toEqual([
    ...[true, true, true],
    ...[false, false, false],
  ]);
});

test("with TLS, a client needs to trust the certificate [Deno too]", async () => {
  await using team = await new Served().enrol();
  await certificate(team, "hub");
  // As an editor on Windows leaves them.
  for (const file of ["hub.pem", "hub.key"]) {
    team.write(`${file}.typed`, `\ufeff${readFileSync(`${team.project}/${file}`, "utf8").replaceAll("\n", "\r\n")}`);
  }
  await team.serve("--port", "0", "--cert", "hub.pem.typed", "--key", "hub.key.typed");
  expect(team.url).toStartWith("https://");
  expectError(await team.belay(["send", "bob", "no"], team.far("ana")), 3, "is not trusted", "NODE_EXTRA_CA_CERTS");
  await team.ok(["send", "bob", "yes"], team.far("ana", { NODE_EXTRA_CA_CERTS: `${team.project}/hub.pem` }));
  expect(await team.inbox("bob")).toEqual(["yes"]);

  await certificate(team, "other");
  const serve = (...tls: string[]) => team.belay(["hub", "serve", "--port", "0", ...tls]);
  expectError(await serve("--cert", "hub.pem"), 2, "both --cert and --key");
  expectError(await serve("--cert", "hub.pem", "--key", "other.key"), 2, "do not belong together");
  expectError(await serve("--cert", "none.pem", "--key", "hub.key"), 2, "none.pem");
});

test("a socket replaces only one that was abandoned, and goes when the server stops [Deno too]", async () => {
  await using team = await startOnSocket();
  const path = `${team.root}/hub.sock`;
  expect(team.server.json).toEqual([{ url: `unix://${path}`, socket: `unix://${path}`, link: null, as: null }]);
  expectError(await team.belay(["hub", "serve", "--socket", path]), 3, "another server");
  const file = team.write("notes.txt", "mine");
  expectError(await team.belay(["hub", "serve", "--socket", file]), 3, "not a socket");
  expect(readFileSync(file, "utf8")).toBe("mine");
  expectError(await team.belay(["hub", "serve", "--socket", "none/hub.sock"]), 1, "a folder that exists");
  await team.stop("SIGKILL");
  const { url } = await team.serve("--socket", path, "--port", "0");
  expect(url).toStartWith("http://");
  await team.ok(["send", "bob", "hi"], team.far("ana", { BELAY_URL: `unix:${path}` }));
  await team.stop("SIGTERM");
  expect(existsSync(path)).toBe(false);
});

test("under nohup it outlives a hangup", async () => {
  await using team = await new Served().enrol();
  const server = team.spawn(["nohup", ...team.command, "hub", "serve", "--port", "0", "--json"]);
  await server.waitForLines(1);
  team.url = server.json[0].url;
  server.kill("SIGHUP");
  await team.ok(["send", "bob", "still up"], team.far("ana", { BELAY_RETRY_FOR: "1s" }));
  expect(await team.pending("bob")).toEqual(["still up"]);
});

test.each(["", "mail", "private.db"])("it stops when state/%s is deleted under it", async (part) => {
  await using team = await startServed();
  rmSync(`${team.state}/${part}`, { recursive: true });
  const { code, stderr } = await team.server.done;
  expect([code, stderr]).toEqual([1, expect.stringContaining("was deleted or replaced")]);
});

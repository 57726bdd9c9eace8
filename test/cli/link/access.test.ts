import { expect, test } from "bun:test";
import { createAccount, createOperator, createUser, type KeyPair } from "@nats-io/nkeys";
import { expectError } from "../../support/expect.ts";
import { Machine, Nats } from "../../support/linked.ts";
import type { StartOptions } from "../../support/running.ts";
import { startTeam, type Team } from "../../support/team.ts";

const secret = "s3cret-w0rd";

/** Links, carries a change, and shows that nothing printed or stored has `hidden`. */
async function works(team: Team, args: string[], hidden: string, options?: StartOptions): Promise<void> {
  const id = crypto.randomUUID().slice(0, 8);
  const [one, two] = [new Machine(team, `one-${id}`), new Machine(team, `two-${id}`)];
  await Promise.all([one.connect(args, options), two.connect(args, options), one.join(id)]);
  await two.sees(id);
  const said = [
    await one.doctor(),
    ...(await Promise.all([one.disconnect(), two.disconnect()])).map(({ stdout, stderr }) => stdout + stderr),
  ];
  expect(said.join()).not.toContain(hidden);
  expect((await team.spawn(["grep", "-rqF", "--", hidden, one.state]).done).code).toBe(1);
}

async function fails(team: Team, args: string[], code: number, phrase: string, options?: StartOptions): Promise<void> {
  const result = await new Machine(team, "refused").start(["hub", "link", ...args], options).done;
  expectError(result, code, phrase);
  expect(result.stderr).not.toContain(secret);
}

test("a password or token works from the address or the environment, and is never shown or stored", async () => {
  await using team = await startTeam();
  const { url, port } = await Nats.start(team, `authorization { user: belay, password: "${secret},@" }`);
  await works(team, [`nats://belay:${secret},%40@127.0.0.1:${port}`], secret);
  await works(team, [], secret, { env: { NATS_URL: url, NATS_USER: "belay", NATS_PASSWORD: `${secret},@` } });
  await fails(team, [`nats://belay:${secret}@127.0.0.1:${port}`], 3, "refused the credentials");
  await fails(team, [`nats://belay:1/${secret}@127.0.0.1:${port}`], 2, "not the address");
  await fails(team, [`http://${secret}@127.0.0.1:${port}`], 2, "not the address");
  await fails(team, [url, "--creds", secret], 2, "cannot read the creds file");
  await fails(team, [url, "--creds", team.write("junk.creds", secret)], 2, "not a NATS user's");
  await fails(team, ["--team", `nats://${secret}@127.0.0.1:${port}`], 2, '"nats://…@127.0.0.1');
  await fails(team, ["--machine", `belay:${secret}@127.0.0.1:${port}`], 2, '"…@127.0.0.1');
  await fails(team, [], 2, "URL is missing");
  const tokened = await Nats.start(team, `authorization { token: "${secret}" }`);
  await works(team, [`${secret}@127.0.0.1:${tokened.port}`], secret);
});

test("a user who may not use the stream is told what to allow", async () => {
  await using team = await startTeam();
  const user = (name: string, allow: string) =>
    `{ user: ${name}, password: "${secret}", permissions: { publish: [${allow}] } }`;
  const least = [
    "belay.default.>",
    "$JS.ACK.belay-default.>",
    "$JS.API.STREAM.*.belay-default",
    "$JS.API.CONSUMER.*.belay-default.>",
    "$JS.API.CONSUMER.CREATE.belay-default",
    "$JS.API.CONSUMER.MSG.NEXT.belay-default.*",
  ];
  const users = [user("none", '"other"'), user("least", least.map((subject) => `"${subject}"`).join())];
  const { port } = await Nats.start(team, `authorization { users: [${users.join()}] }`);
  await fails(team, [`none:${secret}@127.0.0.1:${port}`], 3, "allow this user belay.default.>");
  await works(team, [`least:${secret}@127.0.0.1:${port}`], secret);
});

function jwt(issuer: KeyPair, subject: KeyPair, nats: object): string {
  const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const claims = {
    jti: "test",
    iat: 1,
    iss: issuer.getPublicKey(),
    sub: subject.getPublicKey(),
    nats: { version: 2, ...nats },
  };
  const signed = `${encode({ typ: "JWT", alg: "ed25519-nkey" })}.${encode(claims)}`;
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString("base64url")}`;
}

test("a seed or a creds file works, also as Windows saves it", async () => {
  await using team = await startTeam();
  const [operator, system, account, user] = [createOperator(), createAccount(), createAccount(), createUser()];
  const seed = Buffer.from(user.getSeed()).toString();
  const keyed = await Nats.start(team, `authorization { users: [{ nkey: ${user.getPublicKey()} }] }`);
  await works(team, [keyed.url, "--nkey", team.write("user.nk", `\ufeff# mine\r\n${seed}\r\n\r\n`)], seed);

  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = { ...unlimited, conn: -1, mem_storage: -1, disk_storage: -1, streams: -1, consumer: -1 };
  const { url } = await Nats.start(
    team,
    `operator: ${team.write("operator.jwt", jwt(operator, operator, { type: "operator" }))}
    system_account: ${system.getPublicKey()}
    resolver: MEMORY
    resolver_preload {
      ${system.getPublicKey()}: "${jwt(operator, system, { type: "account" })}"
      ${account.getPublicKey()}: "${jwt(operator, account, { type: "account", limits })}"
    }`,
  );
  const block = (title: string, text: string) =>
    `-----BEGIN ${title}----- \r\n${text} \r\n------END ${title}------\r\n\r\n`;
  const creds =
    block("NATS USER JWT", jwt(account, user, { type: "user", ...unlimited })) + block("USER NKEY SEED", seed);
  await works(team, [url, "--creds", team.write("user.creds", `\ufeff${creds}`)], seed);
  await fails(team, [url], 3, "refused the credentials");
});

test("TLS checks the server's authority and name, offers a client certificate, and is never dropped", async () => {
  await using team = await startTeam();
  for (const [name, names] of Object.entries({
    server: "IP:127.0.0.1",
    other: "DNS:localhost",
    client: "DNS:client",
  })) {
    const subject = `-subj /CN=${name} -addext subjectAltName=${names}`;
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    const signer = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE";
    const authority =
      "[ -e ca.pem ] || openssl req -x509 -days 1 -subj /CN=ca -newkey rsa:2048 -nodes -keyout ca.key -out ca.pem";
    expect(
      (await team.shell(`${authority}; openssl req -x509 -days 1 ${subject} ${key} ${signer} -out ${name}.pem`)).code,
    ).toBe(0);
  }
  const serve = async (name: string, more = "") => {
    const { port } = await Nats.start(
      team,
      `tls { cert_file: ${name}.pem, key_file: ${name}.key, timeout: 20 ${more} }`,
    );
    return `tls://127.0.0.1:${port}`;
  };
  const mutual = await serve("server", ", ca_file: ca.pem, verify: true");
  const hidden = (await Bun.file(`${team.project}/client.key`).text()).split("\n")[2] as string;
  await works(team, [mutual, "--ca", "ca.pem", "--cert", "client.pem", "--key", "client.key"], hidden);
  await fails(team, [await serve("server")], 3, "no trusted TLS connection");
  await fails(team, [await serve("other"), "--ca", "ca.pem"], 3, "no trusted TLS connection");
  await fails(team, [(await Nats.start(team)).url.replace("nats:", "tls:")], 3, "no trusted TLS connection");
  await fails(team, [mutual, "--ca", "client.key"], 2, "the ca file has no certificate");
  await fails(team, [mutual, "--cert", "client.pem", "--key", "client.pem"], 2, "the key file has no private key");
  await fails(team, [mutual, "--cert", "client.pem"], 2, "both --cert and --key");
});

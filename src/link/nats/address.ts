/** Where NATS is and how to prove who we are. An address may hold a secret, so no error repeats one. */

import { checkServerIdentity, type PeerCertificate } from "node:tls";
import { credsAuthenticator, type NodeConnectionOptions, nkeyAuthenticator } from "@nats-io/transport-node";
import { env } from "../../env.ts";
import { errorCode, UsageError } from "../../errors.ts";
import { readCredential } from "../../runtime/files.ts";

type SecretFile = "creds" | "nkey" | "ca" | "cert" | "key";
export type Access = { urls: string[] } & Partial<Record<SecretFile, string>>;

function parseUrl(typed: string) {
  try {
    const url = new URL(typed.includes("://") ? typed.trim() : `nats://${typed.trim()}`);
    if (/^(nats|tls):$/.test(url.protocol) && url.hostname && /^\/?$/.test(url.pathname + url.search + url.hash)) {
      const [user, pass] = [url.username, url.password].map(decodeURIComponent);
      const server = `${url.hostname.toLowerCase()}:${url.port || 4222}`;
      return { server, host: url.hostname.replace(/^\[|\]$/g, ""), tls: url.protocol === "tls:", user, pass };
    }
  } catch {
    // Its message would repeat the address.
  }
  throw new UsageError("that is not the address of a NATS server", {
    hint: "write nats://HOST:PORT or tls://HOST:PORT, and put a password in NATS_PASSWORD",
  });
}

/** Gives a way to read the file. The client reads credentials at each connection, so that they can be renewed. */
function secret(access: Access, flag: SecretFile): (() => Buffer) | undefined {
  const variable = `NATS_${flag.toUpperCase()}`;
  const path = access[flag] ?? env(variable);
  if (path === undefined) return undefined;
  const read = () => {
    try {
      // The client reads no byte order mark, CR or space around a line.
      const lines = readCredential(path).split(/\r\n?|\n/);
      return Buffer.from(lines.map((line) => `${line.trim()}\n`).join(""));
    } catch (error) {
      // The value is not shown: it may be the secret itself, given in place of its file.
      const hint = `give --${flag} or ${variable} the path of a readable file, of 2 MiB at most`;
      throw new UsageError(`cannot read the ${flag} file (${errorCode(error)})`, { hint });
    }
  };
  read();
  return read;
}

function authenticator(access: Access) {
  const [creds, nkey] = [secret(access, "creds"), secret(access, "nkey")];
  const seed = () => Buffer.from(/\bSU[A-Z2-7]{50,}/.exec(String(nkey?.()))?.[0] ?? "none");
  const prove = creds ? credsAuthenticator(creds) : nkey && nkeyAuthenticator(seed);
  try {
    prove?.("nonce");
  } catch {
    throw new UsageError(`the ${creds ? "creds" : "nkey"} file is not a NATS user's`, {
      hint: "--creds takes the .creds file that nsc writes, and --nkey a file with a seed that starts with SU",
    });
  }
  return prove;
}

function pem(access: Access, flag: "ca" | "cert" | "key"): string | undefined {
  const text = secret(access, flag)?.().toString();
  const title = flag === "key" ? "PRIVATE KEY" : "CERTIFICATE";
  if (text === undefined || text.includes(`${title}-----\n`)) return text;
  throw new UsageError(`the ${flag} file has no ${title.toLowerCase()}`, {
    hint: `give --${flag} a PEM file, with a line such as -----BEGIN ${title}-----`,
  });
}

function tlsOptions(access: Access, urls: ReturnType<typeof parseUrl>[]) {
  const [ca, cert, key] = (["ca", "cert", "key"] as const).map((flag) => pem(access, flag));
  if (!cert !== !key) {
    throw new UsageError("a client certificate needs both --cert and --key", { hint: "give both, or neither" });
  }
  if (!ca && !cert && !urls.some(({ tls }) => tls)) return undefined;
  // Given an IP address, the client would check the certificate against "localhost".
  const check = (_: string, peer: PeerCertificate) => {
    const faults = urls.map(({ host }) => checkServerIdentity(host, peer));
    return faults.every(Boolean) ? faults[0] : undefined;
  };
  return { ca, cert, key, checkServerIdentity: check };
}

/** `shown` is the addresses without their secrets. */
export function resolveAccess(access: Access): { options: NodeConnectionOptions; shown: string } {
  const lists = access.urls.length > 0 ? access.urls : [env("NATS_URL") ?? ""];
  // A comma before an @ may be part of a password.
  const typed = lists.flatMap((list) => list.split(/,(?=\s*\w+:\/\/|[^@]*$)/)).filter((url) => url.trim());
  if (typed.length === 0) throw new UsageError("URL is missing", { hint: "for example: belay hub link nats://HOST" });
  const urls = typed.map(parseUrl);
  const inUrl = urls.find(({ user }) => user);
  const [user, pass] = [inUrl?.user ?? env("NATS_USER"), inUrl?.pass || env("NATS_PASSWORD")];
  // As in NATS's own tools, a user with no password is a token.
  const login = user && pass ? { user, pass } : { token: user ?? env("NATS_TOKEN") };
  const tls = tlsOptions(access, urls);
  return {
    options: { servers: urls.map(({ server }) => server), ...login, authenticator: authenticator(access), tls },
    shown: urls.map(({ server }) => `${tls ? "tls" : "nats"}://${server}`).join(","),
  };
}

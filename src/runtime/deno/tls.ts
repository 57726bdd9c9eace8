import type { Certificates } from "../contract.ts";

declare const Deno: { createHttpClient(options: object): unknown };

export function fetchWith({ ca, cert, key }: Certificates): (url: string, init: RequestInit) => Promise<Response> {
  if (!ca && !cert) return fetch;
  const client = Deno.createHttpClient({ caCerts: ca ? [ca] : [], cert, key });
  return (url, init) => fetch(url, { ...init, client } as RequestInit);
}

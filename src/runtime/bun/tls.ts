import type { Certificates } from "../contract.ts";

export function fetchWith(tls: Certificates): (url: string, init: RequestInit) => Promise<Response> {
  return tls.ca || tls.cert ? (url, init) => fetch(url, { ...init, tls }) : fetch;
}

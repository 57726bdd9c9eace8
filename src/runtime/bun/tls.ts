/** PEM texts: the authority to trust, and the client's own certificate and key. */
export interface Certificates {
  ca?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
}

export function fetchWith(tls: Certificates): (url: string, init: RequestInit) => Promise<Response> {
  return tls.ca || tls.cert ? (url, init) => fetch(url, { ...init, tls }) : fetch;
}

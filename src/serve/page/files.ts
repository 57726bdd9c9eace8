import { Hono } from "hono";
import { UnavailableError } from "../failures.ts";

/** The page may load its own files and call its own server. Trusted Types makes any use of innerHTML throw. */
const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const headers = {
  "content-security-policy": policy,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  // The files are small, and must match the server that answers them.
  "cache-control": "no-cache",
};

const types: Record<string, string> = {
  html: "text/html",
  css: "text/css",
  js: "text/javascript",
  svg: "image/svg+xml",
};

async function file(name: string): Promise<Response | undefined> {
  // A server that nobody looks at never holds them.
  const { assets } = await import("./assets.ts").catch((cause) => {
    throw new UnavailableError("the web page has not been built", {
      hint: "in the checkout, run: npm run build",
      cause,
    });
  });
  if (!Object.hasOwn(assets, name)) return undefined;
  const type = `${types[name.slice(name.lastIndexOf(".") + 1)]}; charset=utf-8`;
  return new Response(assets[name], { headers: { ...headers, "content-type": type } });
}

/** The page itself. It needs no token, since it holds nothing but the program. */
export const pageFiles = new Hono()
  .get("/", async (context) => (await file("index.html")) ?? context.notFound())
  .get("/assets/:name", async (context) => (await file(context.req.param("name"))) ?? context.notFound());

/** Nothing here makes a request: an address is only read. */
import { afterAll, expect, test } from "bun:test";
import fc from "fast-check";
import { readEndpoint, variable } from "../../src/drain/otlp/endpoints.ts";
import { UsageError } from "../../src/errors.ts";
import { connectHub } from "../../src/serve/client/connect.ts";
import { expectPrintable, runs, textOf } from "./support/fuzz.ts";

const address = fc
  .tuple(
    fc.constantFrom("http://", "HTTPS://", "http://ana:secret@", "unix://", "grpc://", " ", ""),
    textOf(["localhost", "127.0.0.1", "[::1]", ":", ":80", ":99999", "/", "/", "a", "?", "#", "%", " "], 5),
  )
  .map((parts) => parts.join(""));

test("BELAY_URL is taken, or refused in a printable line that never shows its password", async () => {
  await fc.assert(
    fc.asyncProperty(address, async (url) => {
      const result = await connectHub(url, "token", { patienceMs: 0 }).catch((error) => error);
      if (!(result instanceof Error)) return void expect(url).toMatch(/^\W*(https?:|unix:|\/)/i);
      expect(result).toBeInstanceOf(UsageError);
      expectPrintable(result.message);
      expect(result.message).not.toContain("secret");
    }),
    runs(1000),
  );
});

const name = variable(undefined, "ENDPOINT");
const before = process.env[name];
afterAll(() => {
  if (before === undefined) delete process.env[name];
  else process.env[name] = before;
});

test("a collector's address gives its signal's path, or a reason that does not repeat it", () => {
  fc.assert(
    fc.property(address, (url) => {
      process.env[name] = url.replaceAll("\0", "");
      const endpoint = readEndpoint("traces");
      if (typeof endpoint === "object") expect(endpoint.url.pathname).toEndWith("/v1/traces");
      else if (endpoint) expect(endpoint).not.toContain("secret");
      else expect(process.env[name].trim()).toBe("");
    }),
    runs(1000),
  );
});

import { expect, test } from "bun:test";
import { freshCheckout, withNpm } from "./checkout.ts";

test.each(["npm start", "npm pack --silent"])("%s says why when the packages cannot be fetched", async (command) => {
  await using team = await freshCheckout();
  const { stderr } = await withNpm(team, `if ${command}; then exit 1; fi`, { npm_config_offline: "true" });
  expect(stderr).toContain("ENOTCACHED");
});

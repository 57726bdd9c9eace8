import { test } from "bun:test";
import { resolve } from "node:path";

export const clisFolder = resolve(import.meta.dir, "../clis");

export const realHosts = ["claude", "codex", "gemini", "opencode", "grok", "copilot", "qwen", "pi"] as const;

export type RealHost = (typeof realHosts)[number];

/** `test`, skipped unless this run covers all of these hosts. */
export function testWith(...hosts: RealHost[]) {
  const wanted = process.env.BELAY_TEST_HOSTS?.split(",").filter(Boolean) ?? [];
  return test.skipIf(wanted.length > 0 && !hosts.every((host) => wanted.includes(host)));
}

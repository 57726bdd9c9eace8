import { darwin } from "./darwin/kernel.ts";
import type { Kernel } from "./kernel-contract.ts";
import { linux } from "./linux.ts";

// Not `isMac`: the bundler knows this spelling, and leaves the other system's code out.
export const kernel: Kernel = process.platform === "darwin" ? darwin : linux;

/** Puts a test's own process on the model. */
import { darwinPlugin } from "./plugin.ts";

Bun.plugin(darwinPlugin);

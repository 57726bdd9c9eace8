import { setDefaultTimeout } from "bun:test";

// Tests wait on conditions, so this only ends one that hangs.
setDefaultTimeout(120_000);

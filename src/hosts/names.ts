import * as v from "valibot";
import { hostNames, modes } from "./profile.ts";

const aliases = new Map([["grok-build", "grok"]]);

/** A host as people type it. */
export const Host = v.pipe(
  v.string(),
  v.trim(),
  v.toLowerCase(),
  v.transform((typed) => aliases.get(typed) ?? typed),
  v.picklist(hostNames, `the hosts are ${hostNames.join(", ")}`),
);

export const HostMode = v.pipe(v.string(), v.toLowerCase(), v.picklist(modes, `the modes are ${modes.join(", ")}`));

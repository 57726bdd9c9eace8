import * as v from "valibot";
import { Name } from "../hub/names.ts";
import { Count } from "../text/values.ts";

export const HubSection = v.strictObject({
  max_hops: v.optional(v.pipe(v.union([v.string(), v.number()]), v.transform(String), Count)),
});

export const MembersSection = v.record(Name, v.strictObject({ rooms: v.optional(v.array(Name)) }));

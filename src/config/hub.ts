import * as v from "valibot";
import { Name } from "../hub/names.ts";

export const HubSection = v.strictObject({
  max_hops: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
});

export const MembersSection = v.record(Name, v.strictObject({ rooms: v.optional(v.array(Name)) }));

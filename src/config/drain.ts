import * as v from "valibot";

export const DrainSection = v.strictObject({});

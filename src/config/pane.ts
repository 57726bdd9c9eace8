import * as v from "valibot";

export const PaneSection = v.strictObject({});

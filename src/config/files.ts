import * as v from "valibot";

export const FilesSection = v.strictObject({
  guard: v.optional(
    v.pipe(v.string(), v.toLowerCase(), v.picklist(["warn", "stop", "off"], 'expected "warn", "stop" or "off"')),
  ),
});

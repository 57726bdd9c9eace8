import type { BunPlugin } from "bun";

/** Has Belay's own source take itself to be on a Mac, and call the model. */
export const darwinPlugin: BunPlugin = {
  name: "darwin",
  setup(build) {
    build.onLoad({ filter: /\/src\/(runtime|process)\/.*\.ts$/ }, async ({ path }) => ({
      loader: "ts",
      contents: (await Bun.file(path).text())
        .replaceAll("process.platform", '"darwin"')
        .replaceAll("process.arch", '"arm64"')
        .replaceAll("#runtime/ffi", `${import.meta.dir}/ffi.ts`),
    }));
  },
};

/**
 * What the executable leaves out of Bun's runtime, which more than halves it. Calling a removed feature throws
 * ERR_FEATURE_REMOVED, and asking for a removed locale exits with 70. The JIT stays, since FFI needs it.
 */
export const trim = {
  // Swedish is how src/pane/screen/reset-time.ts gets a zone's wall clock in ISO order.
  locales: ["en", "sv-SE"],
  remove: `
    archive bundler color cookie cron csrf fs-router glob html-rewriter http3 image inspector intl-segmenter json5 jsonc
    jsonl markdown native-addons node-vm password plugin profiler redis s3 secrets semver shell sql terminal test toml
    udp url-pattern webassembly webview xml yaml`
    .trim()
    .split(/\s+/),
};

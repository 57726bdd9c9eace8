export function isCompiled(): boolean {
  return Bun.main.startsWith("/$bunfs/");
}

/** The argv that runs this same Belay again, by absolute path. */
export function selfCommand(): [string, ...string[]] {
  if (isCompiled()) return [process.execPath];
  return [process.execPath, "--no-env-file", "--config=/dev/null", Bun.main];
}

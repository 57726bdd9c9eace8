import relay from "./relay.plugin.js" with { type: "text" };

/** A plugin as one file, with the relay in place of its import. `command` is the argv that runs Belay. */
export function pluginText(source: string, command: readonly string[]): string {
  // OpenCode takes each export for a plugin.
  const own = relay.replace("export ", "").replace('["belay"]', () => JSON.stringify(command));
  return source.replace(/^import .*\/relay\.plugin\.js";\n/m, () => own);
}

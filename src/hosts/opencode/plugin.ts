import source from "./belay.plugin.js" with { type: "text" };

/** The plugin file's text. `command` is the argv that runs Belay. */
export function pluginText(command: readonly string[]): string {
  return source.replace('["belay"]', () => JSON.stringify(command));
}

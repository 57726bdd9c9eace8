import { hostFolder } from "../folder.ts";

export const claudeHome = (variables?: NodeJS.Dict<string>) => hostFolder("CLAUDE_CONFIG_DIR", ".claude", variables);

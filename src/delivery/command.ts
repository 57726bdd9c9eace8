import { quote } from "shlex";
import { installedProgram } from "../paths.ts";

/** A longer path would leave a monitor's line no room for the message. */
const programCharactersMax = 120;

/** Belay as an agent is to run it, which is the spelling that setup approves. */
export function belayCommand(): string {
  const program = quote(installedProgram());
  return program.length > programCharactersMax ? "belay" : program;
}

/** How to find the script on an interpreter's command line. An option that is not listed here hides the script. */

interface Interpreter {
  name: RegExp;
  /** Options that stand alone. */
  plain: RegExp;
  /** Options whose value is the next word. */
  valued: RegExp;
  /** Options after which no script runs: the code is inline or on standard input, or is only checked. */
  scriptless: RegExp;
  /** A word that may come before the script. */
  verb?: string;
  /** The option whose value names a module to run in place of a script. */
  module?: string;
  /** The option whose value is code, and how such code starts a module's program, as a launcher's does. */
  launcher?: { option: RegExp; module: RegExp };
}

const interpreters: Interpreter[] = [
  {
    name: /^(ba|da|z|k|mk|a)?sh$/,
    plain: /^([-+][abefhiklmpruvxBCEHPT]+|--(login|noprofile|norc|posix|noediting|verbose))$/,
    valued: /^([-+][abefhiklmpruvxBCEHPT]*[oO]|--rcfile|--init-file)$/,
    scriptless: /^-[a-zA-Z]*[cns]/,
  },
  {
    name: /^node(js)?[\d.]*$/,
    plain: /^--([\w-]+=|(no|experimental|trace|enable|expose|use|preserve|inspect)(-|$)|(pending|throw)-deprecation$)/,
    valued:
      /^(-[rC]|--(require|import|(experimental-)?loader|conditions|env-file|title|disable-warning|inspect-port|trace-event-[\w-]+|experimental-([\w-]+-(file|type|config|policy))))$/,
    scriptless: /^(-[epcivh]+$|--(eval|print|check|interactive|test|run|version|help)(=|$))/,
  },
  {
    name: /^bun(\.exe)?$/,
    plain: /^(-b$|--([\w-]+=|no-|(bun|smol|silent|hot|watch)$))/,
    valued: /^(-r|--(preload|require|import|cwd|env-file|conditions))$/,
    scriptless: /^(-[epvh]$|--(eval|print|version|help)(=|$))/,
    verb: "run",
  },
  {
    name: /^deno(\.exe)?$/,
    plain: /^(-[AqrRWNES]+(=|$)|--([\w-]+=|(allow|deny|no|unstable)(-|$)|(quiet|reload|cached-only|frozen|check)$))/,
    valued: /^(-[cL]|--(config|import-map|cert|location|seed|log-level|ext|preload))$/,
    scriptless: /^(-[hV]|--(version|help))$/,
    verb: "run",
  },
  {
    name: /^[pP]ython[\d.]*$/,
    plain: /^-([bBdEiIOPqsSuvx]+$|[WX].)/,
    valued: /^-[WX]$/,
    scriptless: /^-[bBdEiIOPqsSuvx]*[chV]/,
    module: "-m",
    launcher: {
      option: /^-[bBdEiIOPqsSuvx]*c$/,
      module: /(?<=(?:^|[\n;]) ?from )[\w.]+(?= import main\b)|(?<=\brunpy\.run_module\(')[\w.]+(?=')/,
    },
  },
];

export const unknownOption = "an unknown option of the interpreter hides its script";

export function interpreterNamed(name: string): Interpreter | undefined {
  return interpreters.find((interpreter) => interpreter.name.test(name));
}

/** The script or module that `argv` runs and the index of its word, or the reason that there is none. */
export function findScript(interpreter: Interpreter, argv: readonly string[]): [string, number] | string {
  const at = (index: number): [string, number] | string =>
    index < argv.length ? [argv[index] as string, index] : "it names no script";
  const { launcher } = interpreter;
  let verb = interpreter.verb;
  for (let index = 1; index < argv.length; index++) {
    const word = argv[index] as string;
    if (word === "--" || word === interpreter.module) return at(index + 1);
    const launched = launcher?.option.test(word) && launcher.module.exec(argv[index + 1] ?? "")?.[0];
    if (launched) return [launched, index + 1];
    if (word === verb) verb = undefined;
    else if (!/^[-+]/.test(word)) return at(index);
    else if (word === "-" || interpreter.scriptless.test(word)) return "the interpreter runs no script file";
    else if (interpreter.valued.test(word)) index++;
    else if (!interpreter.plain.test(word)) return unknownOption;
  }
  return "it names no script";
}

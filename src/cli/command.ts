import type { BooleanArgDef, CommandMeta, PositionalArgDef, StringArgDef } from "citty";
import type { GenericSchema, InferOutput } from "valibot";

interface Checked {
  /** Turns the typed text into the value that `run` gets. A failure is a usage error. */
  schema?: GenericSchema<string, unknown>;
}

/** citty's definitions, plus a schema, and `many` for a last positional that takes every word left. */
export type Arg =
  | (BooleanArgDef & { type: "boolean" })
  | (StringArgDef & Checked & { type: "string" })
  | (PositionalArgDef & Checked & { type: "positional"; required: boolean; many?: true });

export type Args = Record<string, Arg>;

type One<A> = A extends { schema: infer S extends GenericSchema<string, unknown> } ? InferOutput<S> : string;
type Value<A> = A extends { type: "boolean" }
  ? boolean
  : A extends { many: true }
    ? One<A>[]
    : A extends { required: true }
      ? One<A>
      : One<A> | undefined;

export const commonArgs = {
  as: { type: "string", valueHint: "name", description: "Act under this name" },
  json: { type: "boolean", description: "Print one JSON object per line" },
} as const satisfies Args;

type Values<A> = { [Key in keyof (A & typeof commonArgs)]: Value<(A & typeof commonArgs)[Key]> };

export interface Context<A> {
  args: Values<A>;
  /** The words after `--`, for a command that sets `passthrough`. */
  rest: string[];
  /** Prints one result: as JSON under `--json`, else as `format` gives it. */
  print<T>(value: T, format: (value: T) => string): void;
  /** Prints results: a JSON line each, or all of them as `format` gives them. */
  printAll<T>(values: T[], format: (values: T[]) => string): void;
}

export interface Command<A = Args> {
  meta: CommandMeta & { description: string };
  /** Shown by `--help`. */
  examples: [string, ...string[]];
  args?: A;
  /** Names the words after `--`, which then go to `rest` instead of the positionals. */
  passthrough?: string;
  subCommands?: Record<string, () => Promise<{ default: AnyCommand }>>;
  /** Headings for `--help`, each with its subcommands. One that lists none gets all that are left. */
  groups?: Record<string, string[]>;
  /** Takes a usage error, in place of exit 2. */
  misused?(error: unknown, words: string[]): Promise<void>;
  /** May give an exit code. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most commands return nothing
  run?(context: Context<A>): Promise<number | void>;
}

export type AnyCommand = Omit<Command, "run"> & { run?(context: never): Promise<unknown> };

export function command<const A extends Args = Record<never, never>>(definition: Command<A>): Command<A> {
  return definition;
}

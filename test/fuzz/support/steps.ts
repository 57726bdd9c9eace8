/** Counts the steps that a backtracking engine takes on each regular expression that some code runs. No clock is read. */
import { type AST, parseRegExpLiteral } from "@eslint-community/regexpp";

const nativeExec = RegExp.prototype.exec;

/** Matches from `at`, and gives whether all that follows matched too. */
type Matcher = (at: number) => boolean;

let input = "";
let steps = 0;
let stepsMax = 0;
const captures = new Map<AST.Node, string>();

class TooManySteps extends Error {}

function sequence(elements: AST.Element[], flags: string, next: Matcher): Matcher {
  return elements.reduceRight((rest, element) => compile(element, flags, rest), next);
}

function anyOf({ alternatives }: { alternatives: AST.Alternative[] }, flags: string, next: Matcher): Matcher {
  const ways = alternatives.map(({ elements }) => sequence(elements, flags, next));
  return (at) => ways.some((way) => way(at));
}

/** `next` may enter the same element again, so `state` is that of the element around it while `next` runs. */
function repeat({ element, min, max, greedy }: AST.Quantifier, flags: string, next: Matcher): Matcher {
  let state = { count: 0, from: -1 };
  const attempt = (at: number, count: number): boolean => {
    const more = () => {
      const outer = state;
      state = { count, from: at };
      const matched = count < max && once(at);
      state = outer;
      return matched;
    };
    if (count < min) return more();
    return greedy ? more() || next(at) : next(at) || more();
  };
  const once = compile(element, flags, (at) => (at > state.from || state.count < min) && attempt(at, state.count + 1));
  return (at) => attempt(at, 0);
}

function compile(node: AST.Element, flags: string, next: Matcher): Matcher {
  if (node.type === "Quantifier") return repeat(node, flags, next);
  if (node.type === "Group") return anyOf(node, flags, next);
  if (node.type === "CapturingGroup") {
    let from = 0;
    const inner = anyOf(node, flags, (at) => Boolean(captures.set(node, input.slice(from, at))) && next(at));
    return (at) => {
      from = at;
      return inner(at);
    };
  }
  if (node.type === "Backreference") {
    const text = () => captures.get(node.resolved as AST.Node) ?? "";
    return (at) => input.startsWith(text(), at) && next(at + text().length);
  }
  if (node.type === "Assertion" && node.kind === "lookahead") {
    const ahead = anyOf(node, flags, () => true);
    return (at) => ahead(at) !== node.negate && next(at);
  }
  // A character, a class, an edge or a look behind is one step, which the real engine takes.
  const atom = new RegExp(node.raw, `${flags}y`);
  return (at) => {
    if (++steps > stepsMax) throw new TooManySteps();
    atom.lastIndex = at;
    return nativeExec.call(atom, input) !== null && next(atom.lastIndex);
  };
}

const matchers = new Map<string, Matcher>();

function walk(pattern: RegExp, text: string): void {
  const key = String(pattern);
  const flags = [...pattern.flags].filter((flag) => !"gyd".includes(flag)).join("");
  const matcher = matchers.get(key) ?? anyOf(parseRegExpLiteral(key).pattern, flags, () => true);
  matchers.set(key, matcher);
  input = text;
  let at = pattern.global || pattern.sticky ? pattern.lastIndex : 0;
  while (at <= text.length && !matcher(at) && !pattern.sticky) at++;
}

/** The steps of each expression. Counting stops at `max`, before the real engine can hang on the same input. */
export function countSteps(action: () => unknown, max: number): Map<string, number> {
  const counts = new Map<string, number>();
  [steps, stepsMax] = [0, max];
  // Every use of an expression, by `test`, `match`, `replace` or `split`, goes through a replaced `exec`.
  RegExp.prototype.exec = function (this: RegExp, text: string) {
    const before = steps;
    try {
      walk(this, String(text));
    } finally {
      counts.set(String(this), (counts.get(String(this)) ?? 0) + steps - before);
    }
    return nativeExec.call(this, text);
  };
  try {
    action();
  } catch (error) {
    if (!(error instanceof TooManySteps)) throw error;
  } finally {
    RegExp.prototype.exec = nativeExec;
  }
  return counts;
}

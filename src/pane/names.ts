import * as v from "valibot";
import { Name } from "../hub/names.ts";

/** For an agent that has no name, the id of its pane will do. */
export const NameOrPane = v.union(
  [v.pipe(v.string(), v.regex(/^%\d+$/)), Name],
  "expected an agent's name, or a pane id such as %3",
);

/** tmux would silently change these characters, and then not find the session again. */
export const SessionName = v.pipe(
  v.string(),
  v.regex(/^[^.:\\$\p{Cc}]+$/u, 'a tmux session cannot have ".", ":", "$" or "\\" in its name'),
);

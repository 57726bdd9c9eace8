import { RefusedError } from "../errors.ts";

/** A relaunch of the same instance has taken over the name's stream. */
export class SupersededError extends RefusedError {
  constructor() {
    super("a newer watcher has taken over this stream");
  }
}

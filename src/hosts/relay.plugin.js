import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [program, ...prefix] = ["belay"];

/** A hook gives up well before this, or says that it waits, so only one that has been stopped is ever ended. */
const hookMsMax = 15_000;

function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return {};
  }
}

/** Runs `belay hook` from inside a host that has no command hooks. */
export function relay(host, cwd) {
  const start = (args, stdin) =>
    spawn(program, [...prefix, "hook", host, ...args], { cwd, stdio: [stdin, "pipe", "ignore"] }).on("error", () => {});
  const eachLine = ({ stdout }, take) => createInterface({ input: stdout }).on("line", (line) => take(parsed(line)));
  let queue = Promise.resolve();

  return {
    /** Gives the hook's reply. With `onDecision` the hook may stay, to print a person's decision later. */
    run: (event, input, onDecision) =>
      new Promise((resolve) => {
        const child = start(onDecision ? [event, "wait"] : [event], "pipe");
        const timer = setTimeout(() => child.kill(), hookMsMax);
        const reply = {};
        const done = () => {
          clearTimeout(timer);
          resolve(reply);
        };
        child.on("close", done).on("error", done);
        eachLine(child, (json) => {
          Object.assign(reply, json);
          if (reply.waiting) done();
          if (reply.response) onDecision(reply).catch(() => {});
        });
        child.stdin.on("error", () => {}).end(JSON.stringify(input));
      }),

    /** Text that `wake` drops, or fails on, shows no marker, and so comes again. */
    watch(id, wake) {
      eachLine(start(["watch", id], "ignore"), ({ text }) => text && wake(text).catch(() => {}));
    },

    /** Jobs run one at a time, so that Belay hears of events in their order. It never fails, which would fail the turn. */
    inOrder(job) {
      queue = queue.then(job).catch(() => undefined);
      return queue;
    },
  };
}

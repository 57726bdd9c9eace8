import { expect } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { repository, Team } from "../../support/team.ts";
import { runtimes } from "./programs.ts";

/** A project with the package as `npm pack` makes it, or as `npm link` leaves it. */
export async function project(how: "packed" | "linked"): Promise<Team> {
  const team = new Team();
  team.write("package.json", '{"type": "module", "dependencies": {"belay": "*"}}');
  mkdirSync(`${team.project}/node_modules`);
  if (how === "linked") symlinkSync(repository, `${team.project}/node_modules/belay`);
  else {
    const script = `npm pack --silent --offline --ignore-scripts "$REPO" && tar xzf belay-*.tgz && mv package node_modules/belay`;
    const env = { REPO: repository, PATH: `${dirname(runtimes.node[0] as string)}:${team.env.PATH}` };
    expect(await team.shell(script, { env })).toMatchObject({ code: 0 });
  }
  return team;
}

export const program = (body: string) => `import { writeSync } from "node:fs";
import { Drain } from "belay/drain";
const say = (text) => () => writeSync(1, text + "\\n");
const drain = new Drain({ deadlineMs: Number(process.env.DEADLINE ?? 60000) });
${body}`;

export async function expectImports(team: Team): Promise<void> {
  const hook = 'drain.onShutdown("hook", { run: say("run"), endSpans: say("end spans") });';
  team.write("main.js", program(`${hook} process.exit(7);`));
  for (const runtime of Object.values(runtimes)) {
    expect(await team.spawn([...runtime, "main.js"]).done).toMatchObject({ code: 7, stdout: "end spans\n" });
  }
  team.write(
    "typed.ts",
    `import { Drain, type Failure } from "belay/drain";
    const drain = new Drain<{ type: "turn.started"; number: number } | { type: "session.idle" }>();
    export const failures: Promise<Failure[]> = drain.shutdown();
    // @ts-expect-error: not one of this host's events
    drain.emit({ type: "other" });`,
  );
  const tsc = [...runtimes.bun, `${repository}/node_modules/typescript/bin/tsc`, "--noEmit", "--strict"];
  expect(await team.spawn([...tsc, "--module", "nodenext", "typed.ts"]).done).toMatchObject({ code: 0, stdout: "" });
}

import { Database } from "bun:sqlite";
import { mkdirSync, writeFileSync } from "node:fs";
import { startShell } from "./shell.ts";
import { type Benchmark, belay, race, ratio } from "./support.ts";

const fileCount = 100_000;
const notedCount = 10_000;

const pathOf = (index: number) => `src/${index % 500}/file-${index}.ts`;

const benchmark: Benchmark = async function* (scratch) {
  const { root, state } = scratch;
  const project = `${root}/project`;
  for (let index = 0; index < fileCount; index++) {
    if (index < 500) mkdirSync(`${project}/src/${index}`, { recursive: true });
    writeFileSync(`${project}/${pathOf(index)}`, "");
  }
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  for (const words of ["init -q", "add -A", "commit -qm first"])
    scratch.run(["git", "-C", project, ...identity, ...words.split(" ")]);
  mkdirSync(state, { recursive: true });
  const settings = { mode: "turn", unattended: false, guarded: true };
  writeFileSync(`${state}/projects.json`, JSON.stringify({ [project]: { claude: settings } }));

  await using ana = startShell(scratch, "claude", { env: { BELAY_AS: "ana" } });
  await using bob = startShell(scratch, "claude", { env: { BELAY_AS: "bob" } });
  const hook = (name: "ana" | "bob", event: string, tool_name?: string, tool_input?: object) => {
    writeFileSync(`${root}/input`, JSON.stringify({ session_id: name, cwd: project, tool_name, tool_input }));
    ({ ana, bob })[name].run(`'${belay}' hook claude ${event} < input`);
  };
  for (const name of ["ana", "bob"] as const) hook(name, "UserPromptSubmit");
  bob.output();

  // One real edit, copied: ten thousand hooks would take minutes.
  const hers = { file_path: `${project}/${pathOf(0)}` };
  hook("ana", "PreToolUse", "Edit", hers);
  for (let index = 0; index < notedCount; index++) writeFileSync(`${project}/${pathOf(index)}`, "changed");
  hook("ana", "PostToolUse", "Edit", hers);
  {
    using db = new Database(`${state}/private.db`);
    db.exec("PRAGMA busy_timeout = 5000");
    const copy = `INSERT INTO edits SELECT worktree, ?, name, root, since, at, call, stampBefore, stamp, head, warnings
      FROM edits WHERE worktree = ? AND path = ?`;
    db.transaction(() => {
      for (let index = 1; index < notedCount; index++) db.run(copy, [pathOf(index), project, pathOf(0)]);
    })();
  }
  ana.run(`cd project && '${belay}' files hold docs`);

  // Each round is at a file that is new to the guard, in the order of a turn.
  let next = notedCount;
  const mine = () => ({ file_path: `${project}/${pathOf(next)}` });
  const times = race({
    beforeRead: () => hook("bob", "PreToolUse", "Read", mine()),
    afterRead: () => hook("bob", "PostToolUse", "Read", mine()),
    beforeEdit: () => hook("bob", "PreToolUse", "Edit", mine()),
    write: () => writeFileSync(mine().file_path, "changed"),
    afterEdit: () => hook("bob", "PostToolUse", "Edit", mine()),
    step: () => next++,
  });
  const printed = bob.output();
  if (printed) throw new Error(`an edit with no conflict printed: ${printed.slice(0, 500)}`);
  const noted = scratch.run([belay, "files", "--json"]).split('"how":"edited"').length - 1;
  if (noted !== next) throw new Error(`${noted} files are noted, not ${next}`);
  yield ratio("hook before an edit, to one before a read", times.beforeEdit, times.beforeRead, 1.15);
  yield ratio("hook after an edit, to one after a read", times.afterEdit, times.afterRead, 1.15);

  let contested = 0;
  const rounds = 10;
  const refusal = () => hook("bob", "PreToolUse", "Edit", { file_path: `${project}/${pathOf(contested++)}` });
  const slow = race({ read: () => hook("bob", "PreToolUse", "Read", mine()), refusal }, rounds);
  if (bob.output().split('"deny"').length - 1 !== contested) throw new Error("a teammate's file was not refused");
  yield ratio("  one that is refused, which asks git", slow.refusal, slow.read);
};

export default benchmark;

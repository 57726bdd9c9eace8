import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "shlex";

export const crowdSize = { all: 1000, lookAlikes: 200, orphans: 50 };

/**
 * Writes a script that starts 1,000 idle processes, and gives its path. It prints a `kind pid` line for each, once all
 * are running. Run it only in a PID namespace of its own.
 */
export function writeCrowd(root: string): string {
  const [left, busy, watch] = [`${root}/left behind`, `${root}/busy`, `${root}/agmsg skill/watch.sh`];
  for (const folder of [left, busy, `${root}/agmsg skill`]) mkdirSync(folder, { recursive: true });
  const idle = `read -r _ <>${root}/idle`;
  for (const file of [
    watch,
    `${watch}.bak`,
    `${root}/mywatch.sh`,
    `${root}/grok`,
    `${root}/claude`,
    `${root}/idle.sh`,
  ]) {
    writeFileSync(file, idle);
  }
  const orphan = [watch, "abc", left, "grok-build"];
  // `cat` waits for ever on its first file, whatever name it is given and whatever words follow.
  const posing = (name: string, ...args: string[]) => ["-a", name, "cat", `${root}/idle`, "--", ...args];
  const lookAlikes = [
    ["sh", "-c", `${idle} # belay watch --host grok`],
    ["sh", "-c", idle, ...orphan],
    ["bash", "-c", `${idle}; bash ${join(orphan)}`],
    posing("grep", ...orphan),
    posing("vim", ...orphan),
    posing("belay", "watch", "--owner", "999999"),
    posing("", ...orphan),
    ["sh", `${root}/claude`, "-p", `run ${join(orphan)}`],
    ["sh", `${root}/idle.sh`, ...orphan],
    ["sh", `${watch}.bak`, ...orphan.slice(1)],
    ["sh", `${root}/mywatch.sh`, ...orphan.slice(1)],
    ["sh", watch, "abc.1", left, "grok-build"],
    ["sh", watch, "abc", busy, "grok-build"],
    ["sh", watch, "abc", left, "claude-code"],
    ["sh", watch, "abc", left, "grok-builder"],
    ["sh", watch, "", left, "grok-build"],
    ["sh", watch, "abc", "", "grok-build"],
    ["sh", watch, left, "grok-build"],
    ["sh", watch, `abc ${left} grok-build`],
    ["sh", watch],
  ];
  const start = (kind: string, count: number, argv: string[]) =>
    `for _ in {1..${count}}; do (exec ${join(argv)}) >/dev/null 2>&1 & started+=("${kind} $!"); done`;
  const lines = [
    `mkfifo ${root}/idle; cd ${busy}`,
    start("plain", 1, ["sh", `${root}/grok`]),
    "cd /",
    start("orphan", crowdSize.orphans, ["sh", ...orphan]),
    ...lookAlikes.map((argv) => start("look-alike", crowdSize.lookAlikes / lookAlikes.length, argv)),
    start("plain", crowdSize.all - crowdSize.lookAlikes - crowdSize.orphans - 1, ["sleep", "3600"]),
    `while grep -qas "crowd[.]sh" $(printf '/proc/%s/cmdline ' $(jobs -p)); do sleep 0.05; done`,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is bash
    'printf "%s\\n" "${started[@]}"',
  ];
  writeFileSync(`${root}/crowd.sh`, lines.join("\n"));
  return `${root}/crowd.sh`;
}

import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { checkSignature } from "../../build/signature.ts";
import type { Team } from "../support/team.ts";
import { freshCheckout, withNpm } from "./checkout.ts";
import { expectSafeReplacement, Installed } from "./support.ts";

// A build from nothing downloads Bun and every other package.
setDefaultTimeout(900_000);

const installedBytesMax = 100e6;

let checkout: Team;
let tarball: string;
/** Spares a second download where an empty cache is not the point. */
let warmCache: { npm_config_cache: string };

beforeAll(async () => {
  checkout = await freshCheckout();
  tarball = `${checkout.project}/${(await withNpm(checkout, "npm pack --silent")).stdout.trim()}`;
  warmCache = { npm_config_cache: `${checkout.home}/.npm` };
});

afterAll(() => checkout[Symbol.asyncDispose]());

function install(team: Installed, words: string, env = {}) {
  const places = { TO: team.prefix, TARBALL: tarball, GIT: `git+file://${checkout.project}` };
  return withNpm(team, `npm install -g --prefix "$TO" ${words}`, { ...places, ...env });
}

const useLibrary = `node --input-type=module -e 'import { Drain } from "belay/drain"; console.log(await new Drain().shutdown())'`;

async function expectWorking(team: Installed): Promise<void> {
  const folder = `${team.prefix}/lib/node_modules/belay`;
  expect(readFileSync(team.program).toString("latin1", 0, 4)).toBe("\x7fELF");
  expect(readdirSync(folder).sort()).toEqual(["README.md", "build", "dist", "package.json"]);
  const sizes = readdirSync(folder, { recursive: true }).map((file) => statSync(`${folder}/${file}`).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(installedBytesMax);
  await team.ok(["hub", "join", "--as", "bob"]);
  const watcher = team.start(["watch", "--as", "bob", "--json", "--count", "1"], { env: { PATH: "" } });
  await team.send("ana", "bob", "hello");
  expect((await watcher.done).json).toMatchObject([{ body: "hello" }]);
  expect((await withNpm(team, `cd "$TO/lib"; ${useLibrary}`, { TO: team.prefix })).stdout).toBe("[]\n");
}

test("the tarball installs with no registry, is replaced safely, and uninstalls whole", async () => {
  await using team = new Installed();
  await install(team, '--offline "$TARBALL"');
  await expectWorking(team);
  const { ino } = statSync(team.program);
  await expectSafeReplacement(team, () => install(team, '--offline "$TARBALL"'));
  expect(statSync(team.program).ino).not.toBe(ino);
  await withNpm(team, 'npm uninstall -g --prefix "$TO" belay', { TO: team.prefix });
  for (const folder of ["bin", "lib/node_modules"]) expect(readdirSync(`${team.prefix}/${folder}`)).toEqual([]);
});

test("the tarball needs no install script on the kind of machine that packed it", async () => {
  await using team = new Installed();
  await install(team, '--offline --ignore-scripts "$TARBALL"');
  await expectWorking(team);
});

test("a tarball from another kind of machine is rebuilt for this one once its script may run", async () => {
  await using team = new Installed();
  const swap = 'echo "Darwin arm64" > package/dist/platform; echo "exit 126" > package/dist/belay';
  await withNpm(team, `tar xzf "$TARBALL"; ${swap}; tar czf foreign.tgz package`, { TARBALL: tarball });
  await install(team, "--ignore-scripts ./foreign.tgz");
  expect((await team.shell("belay --version")).code).toBe(126);
  await withNpm(team, 'npm rebuild -g --prefix "$TO" --ignore-scripts=false belay', { TO: team.prefix, ...warmCache });
  await expectWorking(team);
});

test("a git URL installs, and is replaced safely", async () => {
  await using team = new Installed();
  await install(team, '"$GIT"');
  await expectWorking(team);
  await expectSafeReplacement(team, () => install(team, '--allow-scripts=belay "$GIT"'));
  expect(readdirSync(`${team.prefix}/lib/node_modules`)).toEqual(["belay"]);
});

test("as a project's dependency it gives the library, its types and the executable, and no other package", async () => {
  await using team = new Installed();
  team.write("package.json", '{"type": "module"}');
  team.write(
    "typed.ts",
    'import { Drain } from "belay/drain";\nexport const done: Promise<object[]> = new Drain().shutdown();',
  );
  await withNpm(team, 'npm install --offline "$TARBALL"', { TARBALL: tarball });
  expect(readdirSync(`${team.project}/node_modules`).filter((name) => !name.startsWith("."))).toEqual(["belay"]);
  expect((await withNpm(team, useLibrary)).stdout).toBe("[]\n");
  await withNpm(team, `${checkout.project}/node_modules/.bin/tsc --noEmit --strict --module nodenext typed.ts`);
  expect((await withNpm(team, "node_modules/.bin/belay --version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("npm ci in a checkout builds only the page's bundle, which running from source needs", async () => {
  await using team = await freshCheckout();
  await withNpm(team, "npm ci", warmCache);
  expect([existsSync(`${team.project}/node_modules/bun`), readdirSync(`${team.project}/dist`)]).toEqual([
    true,
    ["web"],
  ]);
});

test("a release has an executable for each platform named, and their checksums", async () => {
  const here = `linux-${process.arch}`;
  await withNpm(checkout, `npm run release -- ${here} darwin-arm64`);
  const checked = await withNpm(checkout, "cd dist/release; sha256sum -c SHA256SUMS");
  expect(checked.lines).toEqual([`belay-${here}: OK`, "belay-darwin-arm64: OK"]);
  await withNpm(checkout, `dist/release/belay-${here} hub join --as ana`);
  // Mach-O's magic number, and the CPU type of arm64.
  const mac = readFileSync(`${checkout.project}/dist/release/belay-darwin-arm64`);
  expect(mac.toString("hex", 0, 8)).toBe("cffaedfe0c000001");
  checkSignature(mac);
  expect(() => checkSignature(mac.subarray(0, -1))).toThrow("does not end where the file does");
  mac.writeUInt8(mac.readUInt8(2 ** 25) ^ 1, 2 ** 25);
  expect(() => checkSignature(mac)).toThrow(/page \d+ does not fit/);
  const refused = await withNpm(checkout, "! npm run release -- windows-x64");
  expect(refused.stderr).toContain("the platforms are linux-x64, ");
});

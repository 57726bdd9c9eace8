/** The real agent CLIs, and a Node that is new enough for them. */
import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { clisFolder } from "./hosts.ts";

const modules = `${clisFolder}/node_modules`;
const unpackedGrok = `${modules}/.grok/grok`;
const ownNode = `${modules}/.node`;

/** Pi asks for this, and Qwen Code for 22. */
const nodeWanted = ">=22.19";

function run(argv: string[]): void {
  if (!Bun.spawnSync(argv, { cwd: clisFolder, stdio: ["ignore", "inherit", "inherit"] }).success) process.exit(1);
}

export const programOf = (host: string) => (host === "grok" ? unpackedGrok : realpathSync(`${modules}/.bin/${host}`));

export const nodeProgram = () =>
  existsSync(ownNode) ? `${ownNode}/bin/node` : realpathSync(Bun.which("node") as string);

function installNode(): void {
  const version = Bun.spawnSync([nodeProgram(), "--version"]).stdout.toString().trim();
  if (Bun.semver.satisfies(version, nodeWanted)) return;
  if (!Bun.which("micromamba")) {
    console.error(`The agent CLIs need Node ${nodeWanted}, and this is ${version}. Install that, or micromamba.`);
    process.exit(1);
  }
  run(["micromamba", "create", "--yes", "--quiet", "--prefix", ownNode, "--channel", "conda-forge", "nodejs=22.22.3"]);
}

/** Grok's own install script would do this, but also writes to the real home folder. */
function unpackGrok(): void {
  const packed = readFileSync(`${modules}/@xai-official/grok-${process.platform}-${process.arch}/bin/grok.br`);
  mkdirSync(dirname(unpackedGrok), { recursive: true });
  writeFileSync(unpackedGrok, brotliDecompressSync(packed), { mode: 0o755 });
}

export function installClis(): void {
  const lock = `${clisFolder}/package-lock.json`;
  const installedLock = `${modules}/.installed-lock`;
  if (!existsSync(installedLock) || !readFileSync(installedLock).equals(readFileSync(lock))) {
    // The lockfile lacks OpenCode's builds for some platforms, which `npm ci` refuses. This still keeps to its versions.
    run(["npm", "install", "--no-save", "--loglevel=error"]);
    unpackGrok();
    copyFileSync(lock, installedLock);
  }
  installNode();
}

import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { execa } from "execa";
import lockfile from "../package-lock.json" with { type: "json" };
import { compile, scratchFolder } from "./compile.ts";
import { checkSignature } from "./signature.ts";

export const platforms = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-arm64",
  "darwin-x64",
] as const;

type Platform = (typeof platforms)[number];

const locked: Record<string, { version: string; integrity?: string }> = lockfile.packages;

async function digest(algorithm: "sha256" | "sha512", file: string, encoding: "hex" | "base64"): Promise<string> {
  return Bun.CryptoHasher.hash(algorithm, await Bun.file(file).bytes(), encoding);
}

/** Unpacks the Bun for `platform` that the lockfile names. `npm install` would refuse one for another machine. */
async function fetchRuntime(platform: Platform, folder: string): Promise<string> {
  const name = `@oven/bun-${platform.replace("arm64", "aarch64")}`;
  const { version, integrity } = locked[`node_modules/${name}`] ?? {};
  const run = execa({ cwd: folder });
  const { stdout: tarball } = await run`npm pack --loglevel=error --prefer-offline ${name}@${String(version)}`;
  if (`sha512-${await digest("sha512", `${folder}/${tarball}`, "base64")}` !== integrity) {
    throw new Error(`${name} is not the package that package-lock.json names; check npm's registry and cache`);
  }
  await run`tar xzf ${tarball}`;
  return `${folder}/package/bin/bun`;
}

function refuseUnsound(executable: string): void {
  try {
    checkSignature(readFileSync(executable));
  } catch (cause) {
    rmSync(executable);
    throw new Error(`macOS would refuse the signature of ${executable}; build with another release of Bun`, { cause });
  }
}

/** Fills `outdir` with an executable for each platform, and their checksums as `sha256sum -c` reads them. */
export async function release(entry: string, outdir: string, wanted: readonly Platform[], bytecodeOrder: string[]) {
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(outdir, { recursive: true });
  let sums = "";
  for (const platform of wanted) {
    using scratch = scratchFolder();
    const executablePath = await fetchRuntime(platform, scratch.path);
    const name = `belay-${platform}`;
    await compile(entry, `${outdir}/${name}`, { target: `bun-${platform}`, executablePath, bytecodeOrder });
    if (platform.startsWith("darwin")) refuseUnsound(`${outdir}/${name}`);
    sums += `${await digest("sha256", `${outdir}/${name}`, "hex")}  ${name}\n`;
    console.error(`built ${outdir}/${name}`);
  }
  await Bun.write(`${outdir}/SHA256SUMS`, sums);
}

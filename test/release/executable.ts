import { execa } from "execa";

const releasedCommit = "dda08bd718be43ac7b6b56fd7cc52276da3843d6";

/** Gives the released executable, which is built once for a checkout. */
export async function buildRelease(): Promise<string> {
  return (await execa("sh", [`${import.meta.dir}/build.sh`, releasedCommit])).stdout;
}

import { belay, type Scratch } from "./support.ts";

export function startWatcher(scratch: Scratch, state: string, name = "bob") {
  const child = Bun.spawn([belay, "watch", "--as", name], { env: { ...scratch.env, BELAY_HOME: state } });
  const chunks = child.stdout.getReader();
  return {
    pid: child.pid,
    async lines(count: number): Promise<void> {
      for (let left = count; left > 0; ) {
        const { value } = await chunks.read();
        if (!value) throw new Error("the watcher ended early");
        left -= value.filter((byte) => byte === 0x0a).length;
      }
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.exited;
    },
  };
}

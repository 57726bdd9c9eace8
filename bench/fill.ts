import { LocalHub } from "../src/hub/local/local-hub.ts";

const batchMessages = 10_000;

/** Stores `count` messages from ana to bob. With `read`, they are history; without, bob's backlog. */
export async function fill(state: string, count: number, { read }: { read: boolean }): Promise<void> {
  const hub = await LocalHub.open(state);
  for (const name of ["ana", "bob", "cy"]) await hub.join({ name }, []);
  for (let done = 0; done < count; done += batchMessages) {
    await hub.sendAll(
      Array.from({ length: Math.min(batchMessages, count - done) }, (_, index) => ({
        me: { name: "ana" },
        draft: {
          to: "bob",
          body: `Message ${done + index}: the build passed, and the review is ready for a second look.`,
        },
      })),
    );
  }
  if (read) await hub.db.write(() => hub.db.run("UPDATE receipts SET state = 1"));
  await hub.close();
}

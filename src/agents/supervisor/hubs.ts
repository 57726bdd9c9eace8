import type { Environment } from "../../hosts/screen-profile.ts";
import type { Hub } from "../../hub/hub.ts";
import type { LocalHub } from "../../hub/local/local-hub.ts";
import { openLocalHub } from "../../hub/open.ts";
import { liveness, pidOf } from "../../process/identity.ts";
import { readEnviron } from "../../process/read.ts";
import type { Agent } from "../record.ts";

/** Whatever fails is done again within seconds. */
const patienceMs = 0;

/** Each agent's hub. The address and token of a remote one are read from the running agent, and kept only here. */
export class Hubs {
  #local: Promise<LocalHub> | undefined;
  readonly #remote = new Map<string, { process: string | null; hub: Promise<Hub> }>();

  /** `isOrphaned` gives whether the state folder has gone, which opening a hub would make anew. */
  constructor(private readonly isOrphaned: () => boolean) {}

  async of({ name, remote, process }: Pick<Agent, "name" | "remote" | "process">): Promise<Hub | undefined> {
    if (this.isOrphaned()) return undefined;
    if (!remote) {
      this.#local ??= openLocalHub();
      const opening = this.#local;
      const hub = await opening.catch(() => undefined);
      if (hub && !hub.db.stranded) return hub;
      // The next call opens it anew, as after a restore.
      if (this.#local !== opening) return undefined;
      this.#local = undefined;
      return hub?.close().then(() => this.of({ name, remote, process }));
    }
    const isNew = this.#remote.get(name)?.process !== process && liveness(process) === "alive";
    const variables = isNew ? readEnviron(pidOf(process)) : undefined;
    const url = variables?.get("BELAY_URL");
    if (url) {
      const client = import("../../serve/client/connect.ts");
      const hub = client.then(({ connectHub }) => connectHub(url, variables?.get("BELAY_TOKEN"), { patienceMs }));
      this.#remote.set(name, { process, hub });
    }
    return this.#remote.get(name)?.hub.catch(() => undefined);
  }

  /** The hub that a program with these variables would use. `remote`: no other than a remote one will do. */
  async named({ BELAY_URL: url, BELAY_TOKEN: token }: Environment, remote = false): Promise<Hub | undefined> {
    if (url) return (await import("../../serve/client/connect.ts")).connectHub(url, token, { patienceMs });
    return remote ? undefined : this.of({ name: "", remote, process: null });
  }

  async close(): Promise<void> {
    await (await this.#local?.catch(() => undefined))?.close();
  }
}

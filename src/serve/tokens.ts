import { hash, randomBytes } from "node:crypto";
import { UnknownError } from "../errors.ts";
import type { LocalHub } from "../hub/local/local-hub.ts";
import { connect } from "../hub/local/membership.ts";
import { findName, requireName, unknownName } from "../hub/local/names.ts";
import { type Database, unsynced } from "../store/database.ts";
import { originOf } from "../store/origin.ts";
import { openPrivateStore } from "../store/private.ts";
import { wallMs } from "../time.ts";
import { UnauthorizedError } from "./failures.ts";

/** Whom a token speaks as. */
export interface Caller {
  name: string;
  /** The name's row in the mail store. */
  member: number;
  /** It may also read all mail, and call the operations that are for operators. */
  operator: boolean;
  token: string;
}

interface TokenRow {
  name: string;
  member: number | null;
  operator: number;
  made_at: number;
}

/** 256 random bits cannot be guessed, so a quick, unsalted hash is enough to keep them from whoever reads the store. */
const digest = (token: string) => hash("sha256", token);

export class Tokens {
  readonly #run = crypto.randomUUID();
  /** Tokens that were valid, kept until another process writes either store. */
  readonly #valid = new Map<string, Caller>();
  #versions = "";
  #fresh = false;
  #unused: { name: string; token: string } | undefined;

  private constructor(
    readonly db: Database,
    private readonly hub: LocalHub,
  ) {}

  static async open(hub: LocalHub, state?: string): Promise<Tokens> {
    return new Tokens(await openPrivateStore(state), hub);
  }

  async #add(name: string, member: number | null, run: string | null, operator = false): Promise<string> {
    const token = `belay_${randomBytes(32).toString("hex")}`;
    const sql = "INSERT INTO tokens (hash, name, member, run, made_at, operator) VALUES (?, ?, ?, ?, ?, ?)";
    // Even if the clock has been set back.
    const madeAt = Math.max(wallMs(), originOf(this.hub.db));
    await this.db.write(() => this.db.run(sql, digest(token), name, member, run, madeAt, Number(operator)));
    return token;
  }

  /** Earlier tokens of the name stay valid. Ask for an operator's only after `requireOperator`. */
  async make(typed: string, { operator = false } = {}): Promise<{ name: string; token: string }> {
    if (!findName(this.hub.db, typed)) {
      const { message, hint } = unknownName(this.hub.db, typed, "member");
      throw new UnknownError(message, { hint: `${hint} --human for a person, or without --human for an agent` });
    }
    const { name, id } = requireName(this.hub.db, typed, "member");
    return { name, token: await this.#add(name, id, null, operator) };
  }

  /** An operator's link outlasts its server, so its name is registered at once. */
  async makeForOperator(name: string): Promise<string> {
    await this.#connect(name);
    return (await this.make(name, { operator: true })).token;
  }

  /** A token that only this process honours. The name is registered when it is first used. */
  async makeForSignIn(name: string): Promise<string> {
    if (findName(this.hub.db, name)) return this.#add(name, requireName(this.hub.db, name, "member").id, this.#run);
    this.#unused = { name, token: await this.#add(name, null, this.#run) };
    return this.#unused.token;
  }

  async revoke(typed: string): Promise<{ name: string; revoked: number }> {
    const revoked = await this.db.write(() => this.db.run("DELETE FROM tokens WHERE name = ?", typed));
    this.#valid.clear();
    return { name: revoked > 0 ? typed : requireName(this.hub.db, typed, "member").name, revoked };
  }

  /** As `check`, but first registers the name of a sign-in link that has yet to be used. */
  async admit(token: string): Promise<Caller> {
    if (token === this.#unused?.token) await this.#register(token, this.#unused.name);
    return this.check(token);
  }

  /** A link's name is a person's if it is new. */
  #connect(name: string) {
    const { db, config } = this.hub;
    return db.write(() => connect(db, config, { name, human: !findName(db, name) }));
  }

  async #register(token: string, name: string): Promise<void> {
    if (!this.db.get("SELECT 1 FROM tokens WHERE hash = ?", digest(token))) return;
    const { id } = await this.#connect(name);
    await this.db.write(() => this.db.run("UPDATE tokens SET member = ? WHERE hash = ?", id, digest(token)));
    this.#unused = undefined;
  }

  #lookUp(token: string): Caller {
    const sql = "SELECT name, member, operator, made_at FROM tokens WHERE hash = ? AND (run IS NULL OR run = ?)";
    const row = this.db.get<TokenRow>(sql, digest(token), this.#run);
    const hint = "make one on the hub's machine with: belay hub token NAME";
    if (!row) throw new UnauthorizedError("the hub does not know this token, or it was revoked", { hint });
    if (row.made_at < originOf(this.hub.db)) {
      throw new UnauthorizedError("this token was made for a mail store that has since been replaced", { hint });
    }
    const current = findName(this.hub.db, row.name);
    if (current?.id === row.member)
      return { name: current.name, member: current.id, operator: row.operator === 1, token };
    throw new UnauthorizedError(`the name "${row.name}" has been removed, and its tokens with it`, { hint });
  }

  /** Looks at the stores once in each turn of the event loop, however many requests and streams the turn serves. */
  #refresh(): void {
    const versions = `${this.db.version} ${this.hub.db.version}`;
    if (versions !== this.#versions) this.#valid.clear();
    this.#versions = versions;
    this.#fresh = true;
    setImmediate(() => {
      this.#fresh = false;
    });
  }

  /** Throws unless the token is valid now. */
  check(token: string): Caller {
    if (!this.#fresh) this.#refresh();
    let caller = this.#valid.get(token);
    if (!caller) {
      caller = this.#lookUp(token);
      this.#valid.set(token, caller);
    }
    return caller;
  }

  /** Only tidies up: no other process would honour it. */
  async forgetSignIn(): Promise<void> {
    const forget = () => this.db.run("DELETE FROM tokens WHERE run = ?", this.#run);
    await this.db.write(forget, { ...unsynced, signal: AbortSignal.abort() }).catch(() => {});
  }

  close(): void {
    this.db.close();
  }
}

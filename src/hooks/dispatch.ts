/** One hook, from its input to its output. The agent's own record comes first, since the hub may be away. */
import { publish, record } from "../agents/observe.ts";
import type { Hooked } from "../agents/record.ts";
import type { HookObservation, Observed } from "../agents/reduce.ts";
import { type Session, saveSession, updateSession } from "../agents/sessions.ts";
import { ensureSupervisor } from "../agents/supervisor/start.ts";
import { handOverAtHook } from "../delivery/channels/hook.ts";
import { markersIn } from "../delivery/frame.ts";
import { checkReceipts } from "../delivery/receipts.ts";
import { BelayError, TimeoutError, UnknownError } from "../errors.ts";
import type { Reply, Step } from "../hosts/hook-profile.ts";
import { hosts } from "../hosts/hosts.ts";
import type { Hub } from "../hub/hub.ts";
import { openHub } from "../hub/open.ts";
import { type HostSettings, type Projects, readProjects, setupFor } from "../setup/settings.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import { limitLockWaits } from "../store/waiting.ts";
import { after, wallMs } from "../time.ts";
import { decode, type Hook, parseHost } from "./decode.ts";
import { findAgent } from "./find.ts";
import { recallOwed, remindAtTurnEnd } from "./owed.ts";
import { startWatcher, watcherState } from "./start-watcher.ts";
import { writeToHost } from "./stdio.ts";
import { isWork, mayChangeFiles } from "./work.ts";

/** The agent waits for every hook, so a hub that is away gets no second try. */
const hubPatienceMs = 0;

/** Bounds the wait for a hub that accepts a connection and then says nothing. It is under every host's own limit. */
const hookMsMax = 4000;

/** A host that waits for its last hook does so to let the last turn's telemetry out, which has a deadline of its own. */
const lastHookMsMax = 10_000;

/** With the start of the process, this keeps a hook that finds a store locked under 2 s. */
const lockWaitsMsMax = 1500;

/** A restarted agent needs only the gist of its task. */
const taskCharactersMax = 8000;

/** `background`: the host has been told not to wait, and the hook stays as the watcher's parent. */
type Outcome = "nothing" | "mail" | "background";

interface Handled {
  agent: Hooked;
  outcome: Outcome;
}

async function hasForgotten({ input, profile }: Hook, { observed: { hookAt } }: Hooked): Promise<boolean | undefined> {
  const { forgot, transcript } = input;
  if (forgot || !transcript || hookAt === undefined) return forgot;
  return profile.compactedSince?.(transcript, hookAt).catch(() => false);
}

async function changesOf(hook: Hook, agent: Hooked, { mode, unattended }: HostSettings): Promise<Partial<Session>> {
  const [{ input, personal }, { session }, forgot] = [hook, agent, await hasForgotten(hook, agent)];
  const { transcript, unchecked = session.unchecked, prompt } = input;
  return {
    ...(unattended !== session.unattended && { unattended }),
    ...(unchecked !== session.unchecked && { unchecked }),
    ...(transcript && transcript !== session.transcript && { transcript, scanned: 0 }),
    ...(personal && prompt && { task: prompt.slice(0, taskCharactersMax).toWellFormed() }),
    ...((forgot || mode !== session.mode) && { mode, greeted: false }),
  };
}

async function observationOf({ step, input, personal }: Hook, subagent: boolean): Promise<HookObservation> {
  const { call, reminder, answer, cause } = input;
  const at = wallMs();
  const resetAt = step === "limit" && cause ? (await import("../pane/screen/limit.ts")).limitEnd(cause, at) : undefined;
  return { kind: "hook", at, step, subagent, call, reminder, answer, cause, resetAt, personal };
}

/** What a conversation is told at its start, and again once it has lost that. Some hosts have the rules from a file. */
async function greetingFor(db: Database, hub: Hub, { profile }: Hook, session: Session): Promise<string | undefined> {
  const [{ onboarding }, { roleOf }, members, owed] = await Promise.all([
    import("../hosts/rules.ts"),
    import("../team/roster.ts"),
    hub.who(),
    recallOwed(hub, session.name),
  ]);
  const people = members.filter(({ human }) => human).map(({ name }) => name);
  const rules =
    profile.carries.includes("prompt") &&
    onboarding({ ...session, session: session.id, people, role: roleOf(db, session) });
  return [rules, owed].filter(Boolean).join("\n\n") || undefined;
}

const isOver = ({ step }: Hook) => step === "end" || step === "leave";

/** Marks the mail that has reached the model. `before` is what was known until this hook. */
async function confirmMail(db: Database, hub: Hub, hook: Hook, { name, session }: Hooked, before: Observed) {
  const markers = markersIn(`${hook.input.prompt ?? ""} ${hook.input.shown ?? ""}`);
  if (markers.length > 0) await hub.confirm({ name }, markers);
  // Only the time that it sat idle before this hook can make a marker overdue.
  await checkReceipts({ db, hub }, session, isOver(hook) ? "over" : before);
}

/** Prints what the model is to read. */
async function respond(db: Database, hub: Hub, hook: Hook, agent: Hooked): Promise<Outcome> {
  const { event, step, input, profile, personal } = hook;
  const { session } = agent;
  const watcher = watcherState(session);
  const background = watcher === "due" && session.unattended && profile.wake?.background?.();
  if (background) {
    // The host reads no more of this hook, so the greeting and the mail go with the next, or with a wake.
    writeToHost(background);
    return "background";
  }
  const watch = watcher === "due" && profile.wake?.byPlugin ? session.id : undefined;
  const print = (text: Reply["text"]) => writeToHost(profile.reply(event, step, { text, watch }));
  const reachesModel = profile.carries.includes(step) && !input.unread;
  const greets = reachesModel && !session.greeted && step !== "turn-end";
  const greeting = greets ? await greetingFor(db, hub, hook, session) : undefined;
  const occasion = { by: "hook", session, profile, step, reachesModel, personal, watched: watcher !== "none" } as const;
  const handed = await handOverAtHook(hub, agent, occasion, greeting ? `${greeting}\n\n` : "", print);
  if (!handed && (greeting || watch)) print(greeting);
  if (greets) await saveSession(db, session, { greeted: true });
  if (watcher === "due" && !watch) await startWatcher(session);
  return handed ? "mail" : "nothing";
}

/** Joins first if need be, and again if the hub has lost the name, as when a damaged store is replaced. */
async function asMember<Result>(db: Database, hub: Hub, agent: Hooked, work: () => Promise<Result>): Promise<Result> {
  try {
    if (agent.session.joined) return await work();
  } catch (error) {
    if (!(error instanceof UnknownError)) throw error;
  }
  await (await import("./join.ts")).joinHub(db, hub, agent);
  return work();
}

async function dispatch(
  db: Database,
  connect: () => Promise<Hub>,
  hook: Hook,
  projects: Projects,
): Promise<Handled | undefined> {
  const { host, step, input } = hook;
  if (hook.id && hook.runner?.role !== "session")
    input.cwd = (await hook.profile.sessionFolder?.(hook.id)) ?? input.cwd;
  const found = findAgent(db, hook);
  const cwd = found.agent?.session.cwd ?? input.cwd ?? process.cwd();
  const settings = setupFor(host, cwd, projects);
  if (!settings) return;
  const agent = found.begins
    ? await (await import("./begin.ts")).begin(db, await connect(), hook, cwd, settings)
    : found.agent;
  // A plugin loads before it knows of any session.
  if (!agent && !hook.id && !hook.profile.wake?.byPlugin) {
    const hint = "whatever runs the hook must pass on the host's JSON as its standard input";
    throw new BelayError("the hook's input has no session id, so that session gets no name and no mail", { hint });
  }
  if (!agent) return;
  const { name, session, observed: before } = agent;
  const { subagent } = found;
  const seen = await observationOf(hook, subagent);
  const changes = subagent ? {} : await changesOf(hook, agent, settings);
  Object.assign(session, changes);
  const save = (observation: HookObservation) =>
    record(db, agent, [observation], () => updateSession(db, session, changes));
  // Mail can keep a turn going, so its end is recorded only after the hand-over.
  const undecided = step === "turn-end" && !subagent;
  const guard = async (at: Step) =>
    step === at &&
    mayChangeFiles(hook) &&
    (await import("./files.ts")).guardFiles(hook, { ...settings, db, connect, agent });
  // The call is open in the record for as long as it is in the guard, since git does not yet show an edit under way.
  await guard("tool-end");
  let news = !undecided && (await save(seen));
  const refused = await guard("tool");
  if (refused) news = (await save({ ...seen, step: "tool-end" })) || news;
  let outcome: Outcome = "nothing";
  try {
    if (step === "end" && !subagent) await (await import("../pane/agents/enrol.ts")).recordQuit(db, session);
    if (agent.process && !agent.observed.end) await ensureSupervisor();
    const hub = await connect();
    outcome = await asMember(db, hub, agent, async () => {
      if (step === "tool-end" && isWork({ ...input.call, ...input })) await hub.resetHops({ name }, "tool");
      if (subagent) return "nothing";
      await confirmMail(db, hub, hook, agent, before);
      if (undecided) seen.reminded = await remindAtTurnEnd(hub, agent, input.said);
      return refused || isOver(hook) ? "nothing" : respond(db, hub, hook, agent);
    });
    // After the hand-over, whose mail would otherwise start the count again.
    if (hook.personal && !subagent) await hub.resetHops({ name }, "person");
    if (step === "end" && !subagent) await (await import("./join.ts")).unbind(db, hub, session);
  } finally {
    if (undecided) news = await save({ ...seen, step: outcome === "mail" ? "prolonged" : step });
  }
  if (news) await publish({ db, hub: await connect() }, [agent]);
  return { agent, outcome };
}

async function dispatchInTime(hook: Hook, projects: Projects): Promise<Handled | undefined> {
  using _waits = limitLockWaits(lockWaitsMsMax);
  const db = await openPrivateStore();
  let hub: Hub | undefined;
  const connect = async () => (hub ??= await openHub({ patienceMs: hubPatienceMs }));
  const { promise: late, reject } = Promise.withResolvers<never>();
  const limitMs = hook.step === "end" ? lastHookMsMax : hookMsMax;
  const cancel = after(limitMs, () => reject(new TimeoutError("the hub did not answer in time")));
  try {
    return await Promise.race([dispatch(db, connect, hook, projects), late]);
  } finally {
    await Promise.race([hub?.close(), late]).catch(() => {});
    cancel();
    db.close();
  }
}

/** Spares a person the question about one of Belay's own commands. Gives false if a question is then to be recorded. */
async function allowOwnCommand({ profile, step, input, runner }: Hook): Promise<boolean> {
  const reply = await profile.approval?.reply(input, runner?.args ?? []);
  if (reply) writeToHost(reply);
  return Boolean(reply) || step !== "asking";
}

/** `mayWait`: its host gives it long enough to wait for a person. */
export async function runHook(typed: string, event: string, json: unknown, { mayWait = false } = {}): Promise<void> {
  const host = parseHost(typed);
  const { borrower, events } = hosts[host].hooks;
  const other = borrower?.(json);
  if (other) {
    if (events[event] === "start") (await import("./borrowed.ts")).logBorrower(host, event, other, json);
    return;
  }
  const hook = decode(host, event, json);
  if (!hook) return;
  const projects = readProjects();
  if (!Object.values(projects).some((project) => project[host])) return;
  if (hook.event === hook.profile.approval?.event && (await allowOwnCommand(hook))) return;
  const handled = await dispatchInTime(hook, projects);
  if (handled?.outcome === "background") await startWatcher(handled.agent.session, { stay: true });
  else if (handled && mayWait && hook.step === "asking")
    await (await import("./await-decision.ts")).awaitDecision(hook, handled.agent);
}

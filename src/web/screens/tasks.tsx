/** The board: tasks by state. */
import { useState } from "preact/hooks";
import type { TaskLine } from "../../serve/page/shapes.ts";
import { Count, Empty, Heading, Scroller, State } from "../parts/bits.tsx";
import { Button } from "../parts/buttons.tsx";
import { Dialog, openDialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { api, newKey } from "../state/api.ts";
import { useLoaded } from "../state/hooks.ts";
import { memberNamed, rooms, tasksVersion, team, unclosedTasks } from "../state/overview.ts";
import { hrefOf } from "../state/route.ts";
import { stateWord } from "../text/words.ts";

/** A column grows by this many cards at a time. */
const cardsAtOnce = 30;

const columns = { blocked: "Blocked", open: "Open", taken: "Taken", closed: "Closed lately" };
const dueHours = { "In an hour": 1, "In 4 hours": 4, "In a day": 24, "In a week": 168 };

const columnOf = ({ state }: TaskLine) => (state in columns ? state : "closed");

export function Recipient() {
  return (
    <label>
      To
      <select name="to" required>
        <option value="">Choose…</option>
        <optgroup label="A member">
          {team.value.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </optgroup>
        <optgroup label="The first taker in a room">
          {rooms.value.map(({ name, removed }) => !removed && <option key={name}>{name}</option>)}
        </optgroup>
      </select>
    </label>
  );
}

function NewTaskDialog({ unclosed }: { unclosed: TaskLine[] }) {
  const [key] = useState(newKey);
  const add = (fields: FormData) =>
    api.addTask({
      to: String(fields.get("to")),
      body: String(fields.get("body")),
      after: fields.getAll("after").map(String),
      dueMs: Number(fields.get("due")) * 3_600_000 || undefined,
      key,
    });
  return (
    <Dialog title="New task" action="Add the task" submit={add}>
      <Recipient />
      <label>
        What is to be done
        <textarea name="body" rows={4} required dir="auto" />
      </label>
      <label>
        Due
        <select name="due">
          <option value="">At no set time</option>
          {Object.entries(dueHours).map(([label, hours]) => (
            <option key={label} value={hours}>
              {label}
            </option>
          ))}
        </select>
      </label>
      {unclosed.length > 0 && (
        <fieldset class="choices">
          <legend>Only after</legend>
          {unclosed.map(({ id, text }) => (
            <label key={id}>
              <input type="checkbox" name="after" value={id} />
              {text}
            </label>
          ))}
        </fieldset>
      )}
    </Dialog>
  );
}

export function TaskCard({ task, blockers = [] }: { task: TaskLine; blockers?: TaskLine[] }) {
  const { id, from, to, owner, state, text } = task;
  const isClosed = columnOf(task) === "closed";
  const member = memberNamed(owner ?? "");
  const word = isClosed ? state : member?.state && stateWord(member);
  return (
    <a class="card task" href={hrefOf({ screen: "task", about: id })} data-item>
      <p class="title" dir="auto">
        {text}
      </p>
      {blockers.map((it) => (
        <p key={it.id} class="blocker">
          After: {it.text}
        </p>
      ))}
      <p class="note">
        <span>
          {from} → {owner ?? `anyone in ${to}`}
        </span>
        {word && <State word={word} />}
      </p>
    </a>
  );
}

function Column({ title, tasks, all }: { title: string; tasks: TaskLine[]; all: Map<string, TaskLine> }) {
  const [limit, setLimit] = useState(cardsAtOnce);
  const blockersOf = ({ state, after }: TaskLine) =>
    state === "blocked" ? after.flatMap((id) => all.get(id) ?? []).filter((it) => it.state !== "done") : [];
  return (
    <section class="column" aria-label={title} data-list>
      <h2>
        {title} <Count of={tasks.length} />
      </h2>
      {tasks.slice(0, limit).map((task) => (
        <TaskCard key={task.id} task={task} blockers={blockersOf(task)} />
      ))}
      {tasks.length === 0 && <p class="note">None</p>}
      {tasks.length > limit && <Button run={() => setLimit(limit + cardsAtOnce)}>Show more</Button>}
    </section>
  );
}

export function TasksScreen() {
  const { value: tasks, error } = useLoaded(api.tasks, tasksVersion.value);
  const all = new Map(tasks?.map((task) => [task.id, task]));
  const grouped = Map.groupBy<string, TaskLine>(tasks ?? [], columnOf);
  const unclosed = tasks?.filter((task) => columnOf(task) !== "closed") ?? [];
  return (
    <>
      <Heading title="Tasks" note={`${unclosedTasks.value} unclosed`}>
        <Button class="button primary" run={() => openDialog(<NewTaskDialog unclosed={unclosed} />)}>
          <Icon name="plus" />
          New task
        </Button>
      </Heading>
      <Scroller label="Tasks by state">
        {error && <p class="error">{error}</p>}
        {tasks?.length === 0 && (
          <Empty title="No tasks yet">
            <p class="note">A task is owed until someone closes it, and you hear of whatever stops it.</p>
          </Empty>
        )}
        {all.size > 0 && (
          <div class="board">
            {Object.entries(columns).map(([id, title]) => (
              <Column key={id} title={title} tasks={grouped.get(id) ?? []} all={all} />
            ))}
          </div>
        )}
      </Scroller>
    </>
  );
}

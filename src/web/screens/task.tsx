/** One task, with its history. */
import { useState } from "preact/hooks";
import { type Closing, isClosed, type TaskWithHistory } from "../../hub/tasks/task.ts";
import { Empty, Fact, Heading, Moment, Scroller, State } from "../parts/bits.tsx";
import { Button } from "../parts/buttons.tsx";
import { Dialog, openDialog } from "../parts/dialog.tsx";
import { api, newKey } from "../state/api.ts";
import { useLoaded } from "../state/hooks.ts";
import { isMe, tasksVersion } from "../state/overview.ts";
import { hrefOf, hrefTo } from "../state/route.ts";
import { Markdown } from "../text/markdown.tsx";
import { shown } from "../text/words.ts";
import { Recipient } from "./tasks.tsx";

function GiveDialog({ id }: { id: string }) {
  const [key] = useState(newKey);
  return (
    <Dialog
      title="Hand the task on"
      action="Hand it on"
      submit={(fields) => api.giveTask(id, String(fields.get("to")), key)}
    >
      <Recipient />
    </Dialog>
  );
}

function CloseDialog({ id, how }: { id: string; how: Exclude<Closing["how"], "fail"> }) {
  const title = how === "done" ? "Finish the task" : "Cancel the task";
  const close = (fields: FormData) => api.closeTask(id, { how, text: String(fields.get("text")) || undefined });
  return (
    <Dialog title={title} action={title} danger={how === "cancel"} submit={close}>
      <label>
        {how === "done" ? "The result" : "The reason"} (optional)
        <textarea name="text" rows={3} dir="auto" />
      </label>
    </Dialog>
  );
}

function Details({ task }: { task: TaskWithHistory }) {
  const { from, to, owner, body, after, due, result, evidence, history } = task;
  return (
    <div class="page">
      <div class="card">
        <Markdown text={body} />
      </div>
      {result && (
        <section>
          <h2>Result</h2>
          <div class="card">
            <Markdown text={result} />
          </div>
        </section>
      )}
      <dl class="card facts">
        <Fact of="Asked by">
          <a href={hrefTo(from)}>{from}</a>
        </Fact>
        <Fact of={owner ? "Owner" : "Offered to"}>
          <a href={hrefTo(owner ?? to)}>{owner ?? to}</a>
        </Fact>
        <Fact of="After">
          {after.length > 0 &&
            after.map((id) => (
              <p key={id}>
                <a href={hrefOf({ screen: "task", about: id })}>{id}</a>
              </p>
            ))}
        </Fact>
        <Fact of="Due">{due && <Moment at={due} />}</Fact>
        <Fact of="Commit">
          {evidence?.commit && <code>{shown(`${evidence.commit} ${evidence.branch ?? ""}`)}</code>}
        </Fact>
        <Fact of="History">
          {history.map(({ id, at, kind, by, to, text }) => (
            <p key={id}>
              <span class="note">
                <Moment at={at} />
              </span>{" "}
              {by}: {kind}
              {to && ` to ${to}`}
              {text && `, ${shown(text)}`}
            </p>
          ))}
        </Fact>
      </dl>
    </div>
  );
}

export function TaskScreen({ id }: { id: string }) {
  const { value: task, error } = useLoaded(() => api.task(id), tasksVersion.value);
  return (
    <>
      <Heading title={<>Task {task && <State word={task.state} />}</>} note={id} back={{ screen: "tasks" }}>
        {task && !isClosed(task.state) && (
          <>
            {isMe(task.owner) && (
              <Button class="button primary" run={() => openDialog(<CloseDialog id={id} how="done" />)}>
                Done…
              </Button>
            )}
            <Button run={() => openDialog(<GiveDialog id={id} />)}>Hand on…</Button>
            <Button run={() => openDialog(<CloseDialog id={id} how="cancel" />)}>Cancel…</Button>
          </>
        )}
      </Heading>
      <Scroller label="The task">{task ? <Details task={task} /> : error && <Empty title={error} />}</Scroller>
    </>
  );
}

import { ListChecks } from "lucide-react";
import { EmptyState } from "../components";
import { useChat } from "../transcript/store";
import { progress, TodoList } from "./TodoList";

export function PlanPanel() {
  const todos = useChat(({ transcript }) => transcript.todos);
  if (todos.length === 0) {
    return (
      <EmptyState icon={ListChecks} title="No plan yet">
        On a longer task the agent lists its steps here and ticks them off. You can ask it for a
        plan first.
      </EmptyState>
    );
  }
  const { done, total } = progress(todos);
  return (
    <>
      <div className="panel-bar row">
        <span className="muted small">
          {done} of {total} done
        </span>
        <progress className="plan-progress grow" aria-label="Steps done" value={done} max={total} />
      </div>
      <div className="panel-body" tabIndex={0}>
        <TodoList todos={todos} />
      </div>
    </>
  );
}

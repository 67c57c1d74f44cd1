import { ListChecks } from "lucide-react";
import { showTab } from "../shell/layout";
import { useChat } from "../transcript/store";
import { isOpen, progress } from "./TodoList";

/** The step that the agent is on, above the composer. */
export function CurrentStep() {
  const todos = useChat(({ transcript }) => transcript.todos);
  const current = todos.find(({ status }) => status === "in_progress") ?? todos.find(isOpen);
  if (!current) return null;
  const { done, total } = progress(todos);
  return (
    <button className="current-step row" title="Show the plan" onClick={() => showTab("plan")}>
      <ListChecks size={14} />
      <span className="truncate grow">{current.content}</span>
      <span>
        {done} of {total} done
      </span>
    </button>
  );
}

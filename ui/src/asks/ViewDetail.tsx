import type { View } from "../api/protocol";
import { CodeView, Picture } from "../components";
import { Diff } from "../diff/Diff";
import { TodoList } from "../plan/TodoList";
import { ChatProofs } from "../proofs/ChatProofs";
import { ChatTrace } from "../proofs/ChatTrace";

/** What a call will do, or did. A diff shows `diffLines` of each file at first. */
export function ViewDetail({ view, diffLines }: { view: View; diffLines: number }) {
  switch (view.type) {
    case "diff":
      return view.files.map((file) => <Diff key={file.path} file={file} lines={diffLines} />);
    case "terminal":
      return <CodeView wrap code={view.command} />;
    case "code":
      return <CodeView wrap code={view.code} language={view.language} />;
    case "image":
      return <Picture image={view.image} alt="What the agent saw" />;
    case "proofs":
      return <ChatProofs reports={view.reports} />;
    case "trace":
      return <ChatTrace trace={view.trace} />;
    case "todos":
      return <TodoList todos={view.todos} />;
  }
}

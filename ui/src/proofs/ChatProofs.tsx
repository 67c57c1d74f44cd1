import type { ProofReport } from "../api/protocol";
import { useChat } from "../transcript/store";
import { ProofCards } from "./ProofCard";

export function ChatProofs({ reports }: { reports: ProofReport[] }) {
  const session = useChat((chat) => chat.session);
  return <ProofCards reports={reports} work={session ? { session } : undefined} />;
}

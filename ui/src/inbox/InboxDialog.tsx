import { Bell, Inbox } from "lucide-react";
import { useState } from "react";
import type { InboxItem } from "../api/protocol";
import { AskCard } from "../asks/AskCard";
import { PostView } from "../channels/PostView";
import { Button, Dialog, EmptyState, reportError } from "../components";
import { baseName } from "../lib/words";
import { openSession } from "../sessions/store";
import { closeOverlay } from "../shell/overlay";
import { useInbox, usesWebNotifications } from "./store";

function Item({ item }: { item: InboxItem }) {
  const { session } = item;
  function open(session: string) {
    closeOverlay();
    openSession(item.project, session).catch(reportError);
  }
  return (
    <li className="stack">
      <div className="row">
        <span className="truncate grow">
          <span className="muted">{baseName(item.project)} /</span> {item.title}
        </span>
        {session && (
          <Button small variant="quiet" onClick={() => open(session)}>
            Open the chat
          </Button>
        )}
      </div>
      <AskCard item={item} />
    </li>
  );
}

export function InboxDialog() {
  const { items, blockers } = useInbox();
  const [permission, setPermission] = useState(usesWebNotifications && Notification.permission);
  const footer = permission === "default" && (
    <Button icon={Bell} onClick={() => void Notification.requestPermission().then(setPermission)}>
      Notify me when an agent waits
    </Button>
  );

  return (
    <Dialog title="Inbox" onClose={closeOverlay} footer={footer}>
      {items.length + blockers.length === 0 ? (
        <EmptyState icon={Inbox} title="Nothing is waiting for you">
          Approvals, questions and blockers from all your chats appear here.
        </EmptyState>
      ) : (
        <ul className="stack roomy">
          {items.map((item) => (
            <Item key={item.id} item={item} />
          ))}
          {blockers.map((post) => (
            <li key={post.id} className="stack">
              <span className="muted">{baseName(post.project)}</span>
              <PostView post={post} />
            </li>
          ))}
        </ul>
      )}
    </Dialog>
  );
}

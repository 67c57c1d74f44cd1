import { create } from "zustand";
import { hasNativePicker as isDesktop, subscribe } from "../api/client";
import type { InboxItem, Post } from "../api/protocol";
import { summarise } from "../asks/answer";
import { reportError } from "../components";
import { openSession } from "../sessions/store";

export const useInbox = create<{ items: InboxItem[]; blockers: Post[] }>(() => ({
  items: [],
  blockers: [],
}));

/** The desktop program notifies by itself. */
export const usesWebNotifications = !isDesktop && "Notification" in window;

function notify({ id, title, ask, project, session }: InboxItem): Notification {
  const notification = new Notification(title, { body: summarise(ask), tag: id });
  notification.onclick = () => {
    focus();
    if (session) openSession(project, session).catch(reportError);
  };
  return notification;
}

export function followInbox(): () => void {
  const notifications = new Map<string, Notification>();

  return subscribe({ type: "inbox" }, (update) => {
    if (update.type !== "inbox") return;
    const { items, blockers } = update;
    const waiting = items.length + blockers.length;
    const known = new Set(useInbox.getState().items.map(({ id }) => id));
    useInbox.setState({ items, blockers });
    document.title = waiting > 0 ? `(${waiting}) Porthole` : "Porthole";

    for (const [id, notification] of notifications) {
      if (items.some((item) => item.id === id)) continue;
      notification.close();
      notifications.delete(id);
    }
    if (!usesWebNotifications || Notification.permission !== "granted") return;
    if (document.hasFocus()) return;
    for (const item of items) {
      if (!known.has(item.id)) notifications.set(item.id, notify(item));
    }
  });
}

import { Ellipsis } from "lucide-react";
import { useState } from "react";
import type { Activity, SessionSummary } from "../api/protocol";
import { Button, IconButton, Menu, MenuItem } from "../components";
import { age, dayGroup, useNow } from "../lib/time";
import { useProjects } from "../projects/store";
import { runCommand } from "../shell/command";
import { useLayout } from "../shell/layout";
import { sessionActions } from "./actions";
import "./sessions.css";
import { openSession, useSessionId } from "./store";

const PAGE = 60;

const ACTIVITIES: Record<Activity, string> = {
  idle: "Idle",
  working: "Working",
  waiting: "Waiting for you",
};

function SessionItem({ session, now }: { session: SessionSummary; now: number }) {
  const { id, project, title, activity, updated } = session;
  const isInChat = useLayout(({ view }) => view === "chat");
  const isShown = useSessionId(project) === id && isInChat;
  return (
    <li className="session">
      <button
        className="list-button row"
        title={title}
        aria-current={isShown}
        onClick={() => void openSession(project, id)}
      >
        <span
          className="activity"
          data-activity={activity}
          role="img"
          aria-label={ACTIVITIES[activity]}
        />
        <span className="truncate grow">{title}</span>
        <span className="session-age muted small">{age(updated, now)}</span>
      </button>
      <Menu trigger={<IconButton small icon={Ellipsis} label={`Actions for ${title}`} />}>
        {sessionActions(session).map((action) => (
          <MenuItem key={action.name} icon={action.icon} onSelect={() => runCommand(action)}>
            {action.name}
          </MenuItem>
        ))}
      </Menu>
    </li>
  );
}

export function SessionList() {
  const sessions = useProjects((state) => state.sessions);
  const [limit, setLimit] = useState(PAGE);
  const now = useNow();
  const shown = sessions?.slice(0, limit) ?? [];
  const groupOf = ({ updated }: SessionSummary) => dayGroup(updated, now);

  return (
    <div className="sessions">
      {sessions?.length === 0 && (
        <p className="sessions-heading">Your chats will be listed here.</p>
      )}
      {[...new Set(shown.map(groupOf))].map((group) => (
        <div key={group}>
          <p className="sessions-heading">{group}</p>
          <ul aria-label={group}>
            {shown
              .filter((session) => groupOf(session) === group)
              .map((session) => (
                <SessionItem key={session.id} session={session} now={now} />
              ))}
          </ul>
        </div>
      ))}
      {sessions && sessions.length > limit && (
        <Button small variant="quiet" onClick={() => setLimit(limit + PAGE)}>
          Show older chats
        </Button>
      )}
    </div>
  );
}

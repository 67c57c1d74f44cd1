import { RotateCw } from "lucide-react";
import { useEffect, useState } from "react";
import { openExternal, request } from "../api/client";
import type { McpServer } from "../api/protocol";
import {
  Button,
  CodeView,
  Confirm,
  DeleteButton,
  IconButton,
  Loading,
  Notice,
  reportError,
} from "../components";
import { useRequest } from "../lib/useRequest";
import { count } from "../lib/words";
import { McpForm } from "./McpForm";
import { Section } from "./Section";

const REFRESH_MS = 1500;

function describe({ state, tools }: McpServer): string {
  switch (state.type) {
    case "off":
      return "Disabled in the config";
    case "starting":
      return "Starting…";
    case "ready":
      return `Ready, with ${count(tools.length, "tool")}`;
    case "needs_sign_in":
      return "Needs a sign-in";
    case "failed":
      return `Failed: ${state.message}`;
  }
}

interface ServerProps {
  project: string;
  server: McpServer;
  onChange: () => void;
}

function ServerItem({ project, server, onChange }: ServerProps) {
  const { name, target, state, tools, log, source } = server;
  const [isRemoving, setRemoving] = useState(false);
  const act = (action: Promise<unknown>) => void action.then(onChange, reportError);
  return (
    <li className="stack">
      <div className="row">
        <span className="grow">
          {name} <span className="mono muted small">{target}</span>
          <span className={state.type === "failed" ? "menu-detail bad" : "menu-detail"}>
            {describe(server)}
          </span>
        </span>
        {state.type === "needs_sign_in" && (
          <Button
            small
            onClick={() => act(request("mcp.signIn", { project, name }).then(openExternal))}
          >
            Sign in
          </Button>
        )}
        <IconButton
          small
          icon={RotateCw}
          label={`Restart ${name}`}
          onClick={() => act(request("mcp.restart", { project, name }))}
        />
        {!source && (
          <DeleteButton small label={`Remove ${name}`} onClick={() => setRemoving(true)} />
        )}
      </div>
      {source && (
        <p className="muted small">
          It is defined in <code>{source}</code>. To remove it, edit that file.
        </p>
      )}
      {isRemoving && (
        <Confirm
          title={`Remove ${name}?`}
          verb="Remove"
          action={() => request("mcp.remove", { name }).then(onChange)}
          onClose={() => setRemoving(false)}
        >
          It is deleted from your config, with its environment variables and headers.
        </Confirm>
      )}
      {(log || tools.length > 0) && (
        <details className="small">
          <summary className="muted">Tools and log</summary>
          <p className="mono muted">{tools.join(", ")}</p>
          {log && <CodeView code={log} />}
        </details>
      )}
    </li>
  );
}

export function McpPage({ project }: { project: string }) {
  const { reply: servers, failure, reload } = useRequest("mcp.list", { project });
  useEffect(() => {
    const timer = setInterval(reload, REFRESH_MS);
    return () => clearInterval(timer);
  }, [reload]);

  return (
    <div className="stack roomy">
      <Section
        title="MCP servers"
        about="Their tools are loaded when the agent needs them, and each call asks until a rule allows it."
      >
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        {!servers && !failure && <Loading>Loading the servers…</Loading>}
        {servers?.length === 0 && <p className="muted">There are none yet. Add one below.</p>}
        {servers && servers.length > 0 && (
          <ul className="card divided">
            {servers.map((server) => (
              <ServerItem key={server.name} project={project} server={server} onChange={reload} />
            ))}
          </ul>
        )}
      </Section>
      <Section
        title="Add a server"
        about="It is saved in your own config, for all projects. A command runs as you, with no sandbox."
      >
        <McpForm onChange={reload} />
      </Section>
    </div>
  );
}

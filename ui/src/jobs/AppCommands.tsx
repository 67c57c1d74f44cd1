import type { Project } from "../api/protocol";
import "./jobs.css";

/** All that the Start button confirms. */
export function AppCommands({ project: { setup, services } }: { project: Project }) {
  return (
    <dl className="app-commands small">
      {services.map(({ name, command }) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <code>{command}</code>
          </dd>
        </div>
      ))}
      {setup.length > 0 && (
        <div>
          <dt>setup, if needed</dt>
          {setup.map((command) => (
            <dd key={command}>
              <code>{command}</code>
            </dd>
          ))}
        </div>
      )}
    </dl>
  );
}

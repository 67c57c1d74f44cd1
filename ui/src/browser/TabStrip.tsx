import clsx from "clsx";
import { Globe, Plus, X } from "lucide-react";
import { IconButton, Spinner } from "../components";
import { send } from "./commands";
import { addressLabel, isBlank } from "./labels";
import { useBrowser } from "./store";

/** Renders only while there is more than one tab. */
export function TabStrip() {
  const state = useBrowser((browser) => browser.state);
  if (!state || state.tabs.length < 2) return null;
  return (
    <nav className="browser-tabs" aria-label="Browser tabs">
      {state.tabs.map(({ id, url, title, loading }) => {
        const name = isBlank(url) ? "New tab" : title || addressLabel(url);
        const isActive = id === state.active;
        const close = () => send({ type: "close_tab", tab: id });
        return (
          <div key={id} className={clsx("browser-tab", isActive && "browser-tab-active")}>
            <button
              type="button"
              className="row grow"
              title={url}
              aria-current={isActive && "page"}
              onClick={() => send({ type: "switch_tab", tab: id })}
              onAuxClick={({ button }) => button === 1 && close()}
            >
              {loading ? <Spinner /> : <Globe size={13} />}
              <span className="truncate">{name}</span>
            </button>
            <IconButton small icon={X} label={`Close ${name}`} onClick={close} />
          </div>
        );
      })}
      <IconButton
        small
        icon={Plus}
        label="New tab"
        onClick={() => send({ type: "new_tab", url: null })}
      />
    </nav>
  );
}

import {
  AppWindow,
  ArrowLeft,
  ArrowRight,
  Ellipsis,
  Hand,
  MousePointerClick,
  Plus,
  RotateCw,
  Ruler,
  X,
} from "lucide-react";
import { use } from "react";
import type { Tab } from "../api/protocol";
import { Button, IconButton, Menu, MenuItem, MenuSeparator } from "../components";
import { AddressBar } from "./AddressBar";
import { send } from "./commands";
import { activeConditions, CONDITIONS, toggleCondition } from "./conditions";
import { takeOver } from "./control";
import { DEVICES, sizeLabel, useDevice } from "./devices";
import { PanelExtension } from "./extension";
import { isBlank } from "./labels";
import { isPickUnderWay, startPicking, stopPicking, usePicking } from "./picking";
import { useBrowser } from "./store";

export function Toolbar({ tab }: { tab: Tab | undefined }) {
  return (
    <div className="browser-toolbar">
      <IconButton
        icon={ArrowLeft}
        label="Back"
        disabled={!tab?.canGoBack}
        onClick={() => send({ type: "back" })}
      />
      <IconButton
        className="browser-forward"
        icon={ArrowRight}
        label="Forward"
        disabled={!tab?.canGoForward}
        onClick={() => send({ type: "forward" })}
      />
      <IconButton
        icon={tab?.loading ? X : RotateCw}
        label={tab?.loading ? "Stop loading" : "Reload"}
        disabled={!tab}
        onClick={() => send({ type: tab?.loading ? "stop" : "reload" })}
      />
      <AddressBar url={tab?.url ?? ""} />
      <DeviceMenu />
      <MoreMenu tab={tab} />
      {use(PanelExtension).button}
      <PickButton disabled={!tab || isBlank(tab.url) || tab.error !== null} />
    </div>
  );
}

function DeviceMenu() {
  const chosen = useDevice(({ device }) => device);
  const active = activeConditions(useBrowser(({ state }) => state?.emulation));
  return (
    <Menu
      align="end"
      trigger={<IconButton icon={chosen?.icon ?? Ruler} label="Device and network" />}
    >
      {DEVICES.map((device) => (
        <MenuItem
          key={device.name}
          icon={device.icon}
          detail={device.size && `${sizeLabel(device.size)}${device.mobile ? ", touch" : ""}`}
          checked={device === chosen}
          onSelect={() => useDevice.setState({ device })}
        >
          {device.name}
        </MenuItem>
      ))}
      <MenuSeparator />
      {CONDITIONS.map((condition) => (
        <MenuItem
          key={condition.name}
          icon={condition.icon}
          checked={active.includes(condition)}
          onSelect={() => toggleCondition(condition)}
        >
          {condition.name}
        </MenuItem>
      ))}
    </Menu>
  );
}

function MoreMenu({ tab }: { tab: Tab | undefined }) {
  const isTemporary = useBrowser(({ state }) => state?.temporaryProfile);
  return (
    <Menu align="end" trigger={<IconButton icon={Ellipsis} label="More browser actions" />}>
      <MenuItem icon={Plus} onSelect={() => send({ type: "new_tab", url: null })}>
        New tab
      </MenuItem>
      <MenuItem
        icon={X}
        disabled={!tab}
        onSelect={() => tab && send({ type: "close_tab", tab: tab.id })}
      >
        Close this tab
      </MenuItem>
      <MenuSeparator />
      <MenuItem
        icon={Hand}
        detail="The agent waits until you hand back"
        disabled={!tab}
        onSelect={takeOver}
      >
        Take over
      </MenuItem>
      <MenuItem
        icon={AppWindow}
        detail="For sites that refuse a headless browser"
        disabled={!tab}
        onSelect={() => send({ type: "real_window", open: true })}
      >
        Open in a real window
      </MenuItem>
      {isTemporary && (
        <p className="browser-menu-note small muted">
          Another Porthole process is using the browser profile, so sign-ins made here are not kept.
        </p>
      )}
    </Menu>
  );
}

function PickButton({ disabled }: { disabled: boolean }) {
  const active = usePicking((picking) => picking.active);
  const isUnderWay = usePicking(isPickUnderWay);
  return (
    <Button
      className="browser-pick"
      variant="primary"
      icon={MousePointerClick}
      title="Point at something for the agent (Ctrl+Shift+E)"
      aria-pressed={active}
      busy={isUnderWay}
      disabled={disabled}
      onClick={active ? stopPicking : startPicking}
    >
      Pick
    </Button>
  );
}

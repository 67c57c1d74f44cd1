import { AppWindow, Monitor, ScanLine } from "lucide-react";
import { request } from "../api/client";
import type { Image, ScreenSource } from "../api/protocol";
import { IconButton, Menu, MenuItem, MenuNote } from "../components";
import { useRequest } from "../lib/useRequest";

/** Time to bring forward what should be in the picture. */
const DELAY_SECONDS = 3;

interface ScreenshotProps {
  onTake: (image: Promise<Image>) => void;
}

async function capture(source: ScreenSource, seconds: number): Promise<Image> {
  await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  return request("screen.capture", { source });
}

function Sources({ onTake }: ScreenshotProps) {
  const { reply, failure } = useRequest("screen.list", {});
  if (!reply) return <MenuNote>{failure?.message ?? "Looking for screens…"}</MenuNote>;
  const monitors = Array.from({ length: reply.monitors }, (_, index) => index + 1);
  return (
    <>
      {monitors.map((number) => (
        <MenuItem
          key={number}
          icon={Monitor}
          detail={`In ${DELAY_SECONDS} seconds, so that you can bring a window forward`}
          onSelect={() => onTake(capture({ type: "monitor", number }, DELAY_SECONDS))}
        >
          {monitors.length > 1 ? `Monitor ${number}` : "The whole screen"}
        </MenuItem>
      ))}
      {reply.windows.map((title, index) => (
        <MenuItem
          key={index}
          icon={AppWindow}
          onSelect={() => onTake(capture({ type: "window", title }, 0))}
        >
          {title}
        </MenuItem>
      ))}
    </>
  );
}

export function ScreenshotMenu({ onTake }: ScreenshotProps) {
  return (
    <Menu align="end" trigger={<IconButton icon={ScanLine} label="Attach a screenshot" />}>
      <Sources onTake={onTake} />
    </Menu>
  );
}

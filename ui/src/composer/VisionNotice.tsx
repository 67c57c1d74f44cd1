import { EyeOff } from "lucide-react";
import type { Attachment } from "../api/protocol";
import { Button, Notice, reportError } from "../components";
import { useAction } from "../lib/useAction";
import { isGuest } from "../models/guests";
import { setModelAbilities, usableModels, useModels } from "../models/store";

/** Says, before a picture is sent, that the model would not get it. */
export function VisionNotice({ model, attachments }: { model: string; attachments: Attachment[] }) {
  const sees = useModels(
    ({ providers }) => usableModels(providers).find(({ id }) => id === model)?.vision,
  );
  const { run, busy } = useAction();
  const hasPicture = attachments.some(({ type }) => type === "image");
  if (!hasPicture || sees !== false || isGuest(model)) return null;
  const switchOn = () => run(() => setModelAbilities({ model, vision: true }).catch(reportError));
  return (
    <Notice
      icon={EyeOff}
      actions={
        <Button small busy={busy} onClick={switchOn}>
          Switch vision on
        </Button>
      }
    >
      {`\`${model}\` is not known to see pictures, so it would get only your text.`}
    </Notice>
  );
}

import { Confirm } from "../components";

interface DiscardDialogProps {
  path: string;
  onDiscard: () => void;
  onClose: () => void;
}

export function DiscardDialog({ path, onDiscard, onClose }: DiscardDialogProps) {
  const action = () => Promise.resolve().then(onDiscard);
  return (
    <Confirm title="Discard your edits?" verb="Discard" action={action} onClose={onClose}>
      What you typed in {path} is not saved, and will be lost.
    </Confirm>
  );
}

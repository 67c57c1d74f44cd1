import clsx from "clsx";
import { Trash2, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { ignoreSecondClick } from "../lib/clicks";
import { Spinner } from "./Spinner";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "quiet" | "danger";
  small?: boolean;
  icon?: LucideIcon;
  /** Shows a spinner in the icon's place, and takes no clicks. */
  busy?: boolean;
}

export function Button(props: ButtonProps) {
  const { variant = "plain", small, icon: Icon, busy, className, children, ...rest } = props;
  return (
    <button
      type="button"
      className={clsx("button", `button-${variant}`, small && "button-small", className)}
      {...rest}
      disabled={rest.disabled || busy}
    >
      {busy ? <Spinner /> : Icon && <Icon size={small ? 13 : 14} />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ComponentProps<"button">, "children"> {
  icon: LucideIcon;
  /** The accessible name, and the tooltip. */
  label: string;
  small?: boolean;
}

export function IconButton({ icon: Icon, label, small, className, ...rest }: IconButtonProps) {
  return (
    <button
      type="button"
      className={clsx("icon-button", small && "icon-button-small", className)}
      aria-label={label}
      title={label}
      {...rest}
    >
      <Icon size={small ? 14 : 16} />
    </button>
  );
}

/** Deletes a row at once. The next row moves under the pointer, so a double click counts once. */
export function DeleteButton(props: Omit<IconButtonProps, "icon">) {
  return <IconButton icon={Trash2} onClickCapture={ignoreSecondClick} {...props} />;
}

export function RetryButton({ onClick }: { onClick: () => void }) {
  return (
    <Button small onClick={onClick}>
      Try again
    </Button>
  );
}

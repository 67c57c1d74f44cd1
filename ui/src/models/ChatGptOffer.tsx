import { useState } from "react";
import { openExternal, request } from "../api/client";
import type { Provider } from "../api/protocol";
import { Button, Notice, reportError, Spinner } from "../components";
import { ignoreSecondClick } from "../lib/clicks";
import { useAction } from "../lib/useAction";
import { createPersistedStore } from "../shell/persisted";
import { finishSignIn } from "./store";

export const CHATGPT = "chatgpt";
const USAGE_PAGE = "https://chatgpt.com/settings/usage";

/** OpenAI asks that the use of the plan be confirmed after the first sign-in only. */
const usePlanNotice = createPersistedStore("chatgpt", { dismissed: false });

export function ManageUsageButton() {
  return (
    <Button small variant="quiet" onClick={() => void openExternal(USAGE_PAGE).catch(reportError)}>
      Manage usage
    </Button>
  );
}

/** Signs in with a ChatGPT plan, in the user's own browser. */
export function ChatGptOffer({ provider }: { provider: Provider }) {
  const { run, busy, failure } = useAction();
  /** The page of the attempt that is under way. */
  const [page, setPage] = useState<string>();
  const [confirming, setConfirming] = useState(false);

  function signIn(otherAccount: boolean) {
    run(async () => {
      const url = await request("provider.startSignIn", { otherAccount });
      setPage(url);
      try {
        await openExternal(url).catch(reportError);
        if (await finishSignIn()) setConfirming(!usePlanNotice.getState().dismissed);
      } finally {
        // A newer attempt may have replaced this one.
        setPage((current) => (current === url ? undefined : current));
      }
    });
  }

  function dismissNotice() {
    usePlanNotice.setState({ dismissed: true });
    setConfirming(false);
  }

  const otherAccount = (
    <Button small variant="quiet" onClick={() => signIn(true)}>
      Use another account
    </Button>
  );
  if (page) {
    return (
      <div className="row wrap" role="status" onClickCapture={ignoreSecondClick}>
        <Spinner />
        <p className="grow small">Continue in your browser.</p>
        <Button small variant="quiet" onClick={() => void openExternal(page).catch(reportError)}>
          Open the page again
        </Button>
        {otherAccount}
        <Button small onClick={() => void request("provider.cancelSignIn", {}).catch(reportError)}>
          Cancel
        </Button>
      </div>
    );
  }
  if (provider.state.type === "ready") {
    if (!confirming) return null;
    const dismiss = (
      <Button small onClick={dismissNotice}>
        Got it
      </Button>
    );
    return (
      <Notice title="You’re using your ChatGPT plan" actions={dismiss}>
        Requests to the models that begin with `chatgpt/` count against it. You can set a limit for
        Porthole in ChatGPT’s settings.
      </Notice>
    );
  }
  return (
    <>
      <div className="row">
        <p className="grow muted small">
          Have ChatGPT Plus or Pro? Use your plan, with no API key.
        </p>
        <Button busy={busy} onClick={() => signIn(false)}>
          Continue with ChatGPT
        </Button>
      </div>
      {failure && (
        <Notice tone="bad" actions={otherAccount}>
          {failure.message}
        </Notice>
      )}
    </>
  );
}

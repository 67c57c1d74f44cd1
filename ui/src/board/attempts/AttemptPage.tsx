import { Globe } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { request } from "../../api/client";
import type { Card, Project } from "../../api/protocol";
import { CardPage, type PageScale } from "../../browser/page/CardPage";
import { BlobImage, Button, EmptyState } from "../../components";
import { useAction } from "../../lib/useAction";
import { ProblemNotice } from "../../shell/ProblemNotice";
import { canStop } from "../status";
import { letterOf } from "./worker";

interface AttemptPageProps {
  project: Project;
  attempt: Card;
  scale: PageScale;
}

/** The attempt's live page. Without a server it shows the evidence's picture, and says so. */
export function AttemptPage({ project, attempt, scale }: AttemptPageProps) {
  const { id, run } = attempt;
  const { evidence } = run;
  const opening = useAction();
  const [isClosed, setClosed] = useState(false);
  const isAtWork = canStop(attempt);
  const open = () =>
    opening.run(async () => {
      await request("card.openPage", { card: id });
      setClosed(false);
    });

  // Only an app that has run for this attempt before is started unasked.
  const finishedPage = !isAtWork && evidence?.page;
  const openUnasked = useEffectEvent(open);
  useEffect(() => {
    if (finishedPage) openUnasked();
  }, [finishedPage]);

  if (run.url && !isClosed) {
    return (
      <CardPage
        card={id}
        name={`attempt ${letterOf(attempt)}`}
        scale={isAtWork ? undefined : scale}
        onClosed={() => setClosed(true)}
      />
    );
  }
  if (!run.session) {
    return (
      <EmptyState icon={Globe} title="No page yet">
        It appears once the attempt has begun its work.
      </EmptyState>
    );
  }
  if (project.services.length === 0 && !evidence?.page) {
    return (
      <EmptyState icon={Globe} title="No app to show">
        This project has no dev server. Compare the changes and the evidence instead.
      </EmptyState>
    );
  }
  return (
    <div className="panel-body stack" tabIndex={0}>
      {opening.failure && <ProblemNotice title="Its page did not open" problem={opening.failure} />}
      <div className="row">
        <p className="muted small grow">
          {evidence?.after
            ? "This is only a picture, taken when the attempt last finished."
            : "Its page is not open."}
        </p>
        <Button small busy={opening.busy} onClick={open}>
          Open the live page
        </Button>
      </div>
      {evidence?.after && (
        <BlobImage
          className="attempt-picture"
          image={evidence.after}
          alt={`A picture of the page of attempt ${letterOf(attempt)}`}
        />
      )}
    </div>
  );
}

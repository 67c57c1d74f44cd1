import { ArrowLeft } from "lucide-react";
import { useEffect } from "react";
import type { Attachment, Project } from "../api/protocol";
import { showContext, stopPicking } from "../browser";
import { placeLabel } from "../browser/labels";
import { Button } from "../components";
import { DesignableBrowser } from "../design/DesignableBrowser";
import { useProjects } from "../projects/store";
import { attachToForm, formKeyOf } from "./editor/form";
import { addToNote } from "./review/notes";
import { cardOf, useView } from "./view";

function inWords(attachment: Attachment): string {
  if (attachment.type === "console") return `Console: ${attachment.entry.text}`;
  if (attachment.type !== "pick") return "";
  const { source, selector } = attachment.pick;
  return source ? `At ${placeLabel(source)} (${selector}): ` : `At ${selector}: `;
}

/** A pick goes to the card that is being written, or into the changes that are asked of one. */
export function BoardBrowser({ project }: { project: Project }) {
  const jobs = useProjects((state) => state.jobs);
  const card = useView(({ side }) => cardOf(side));
  const previewed = useView(({ side }) => (side?.type === "card" ? side.card : null));

  useEffect(() => {
    showContext(previewed);
    return () => {
      stopPicking();
      showContext(null);
    };
  }, [previewed]);

  function onAttach(attachment: Attachment) {
    if (previewed) addToNote(previewed, inWords(attachment));
    else attachToForm(formKeyOf(project.path, card), attachment);
  }

  return (
    <>
      <header className="bar row">
        <Button icon={ArrowLeft} onClick={() => useView.setState({ browsing: false })}>
          Back to the board
        </Button>
        <span className="muted small truncate">
          {previewed
            ? "The card’s own app. Pick an element to ask for a change to it."
            : "Press Pick. Each element that you pick is added to the card."}
        </span>
      </header>
      <DesignableBrowser visible project={project} jobs={jobs} onAttach={onAttach} />
    </>
  );
}

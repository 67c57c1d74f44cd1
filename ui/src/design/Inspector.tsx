import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { addressLabel } from "../browser/labels";
import { BlobImage, Button, CheckField, IconButton, Notice, TextField } from "../components";
import { withEntry } from "../shell/persisted";
import { hasNoEffect, SECTIONS, type Field } from "./properties";
import {
  isAdjusted,
  updateItem,
  useDesignView,
  type Adjustment,
  type Drawing,
  type Item,
  type Original,
  type Pin,
} from "./store";
import { Strokes } from "./Strokes";
import { StyleField } from "./StyleField";

type Change = (change: Partial<Pin> | Partial<Drawing>) => void;

interface AdjustmentsProps {
  pin: Pin;
  original: Original;
  onChange: Change;
}

const SIDE = /-(top|right|bottom|left)$/;

function isSide({ properties }: Field): boolean {
  return properties.length === 1 && SIDE.test(properties[0] ?? "");
}

function Section({ title, pin, original, onChange }: AdjustmentsProps & { title: string }) {
  const [showsSides, setShowsSides] = useState(false);
  const applies = (property: string) =>
    property in pin.style || !hasNoEffect(property, original.values.display ?? "", pin.pick.html);
  const fields = (SECTIONS[title] ?? [])
    .map((field) => ({
      ...field,
      isSide: isSide(field),
      properties: field.properties.filter(applies),
    }))
    .filter(({ properties }) => properties.length > 0);

  function adjust({ properties }: Field, adjustment?: Adjustment) {
    const style = properties.reduce((all, it) => withEntry(all, it, adjustment), pin.style);
    onChange({ style });
  }

  return (
    <section className="design-section" aria-label={title}>
      <header className="row">
        <h3 className="grow">{title}</h3>
        {fields.some((field) => field.isSide) && (
          <CheckField label="Each side" checked={showsSides} onChange={setShowsSides} />
        )}
      </header>
      {fields
        .filter((field) => showsSides || !field.isSide)
        .map((field) => (
          <StyleField
            key={field.name ?? field.label}
            field={field}
            pin={pin}
            onChange={(adjustment) => adjust(field, adjustment)}
          />
        ))}
    </section>
  );
}

function ProofChoice({ pin, onChange }: Omit<AdjustmentsProps, "original">) {
  const rivals = useDesignView((view) => view.rivals);
  const isSet = (it: string) => (it === "text" ? pin.text !== undefined : it in pin.style);
  const contradicted = Object.keys(rivals).filter((name) => rivals[name]?.some(isSet));
  const writes = pin.recording?.writes ?? [];
  return (
    <>
      {contradicted.map((name) => (
        <Notice key={name} tone="waiting">
          {`The proof ${name} expects a value here too. If the two differ, edit it under Proofs.`}
        </Notice>
      ))}
      <CheckField
        label="Hold the agent to these values with a proof"
        checked={!pin.skipsProof}
        onChange={(checked) => onChange({ skipsProof: !checked })}
      />
      {!pin.skipsProof && writes.length > 0 && (
        <p className="small muted">
          Your steps sent <code>{writes.join(", ")}</code>. If the page’s address alone does not
          lead here, each replay sends that again.
        </p>
      )}
    </>
  );
}

function Adjustments(props: AdjustmentsProps) {
  const { pin, original, onChange } = props;
  const isAway = useDesignView(({ shown }) => shown !== undefined && !shown[pin.id]);
  const { viewport, scheme } = original;
  return (
    <>
      {isAway && (
        <p className="design-away small muted" role="status">
          Not on the page now. It was on {addressLabel(original.url)}
          {viewport.mobile && `, on a device ${viewport.width} px wide`}
          {scheme && `, in the ${scheme} scheme`}.
        </p>
      )}
      {original.text !== null && (
        <div className="design-text">
          <TextField
            label="Text"
            rows={original.text.length > 32 ? 3 : 1}
            value={pin.text ?? original.text}
            onChange={(text) => onChange({ text: text === original.text ? undefined : text })}
          />
          {pin.text !== undefined && (
            <IconButton
              small
              icon={RotateCcw}
              label="Reset text"
              onClick={() => onChange({ text: undefined })}
            />
          )}
        </div>
      )}
      {Object.keys(SECTIONS).map((title) => (
        <Section key={title} title={title} {...props} />
      ))}
      {isAdjusted(pin) && <ProofChoice pin={pin} onChange={onChange} />}
    </>
  );
}

function DrawingView({ drawing, onChange }: { drawing: Drawing; onChange: Change }) {
  const { picture, size, strokes } = drawing;
  return (
    <>
      <div className="design-picture" style={{ aspectRatio: size.width / size.height }}>
        {picture && <BlobImage image={picture} alt="The page under the drawing" />}
        <Strokes strokes={strokes} size={size} />
      </div>
      {strokes.length > 1 && (
        <Button small icon={RotateCcw} onClick={() => onChange({ strokes: strokes.slice(0, -1) })}>
          Undo the last stroke
        </Button>
      )}
    </>
  );
}

/** The selected item's note, and all that can be adjusted on it. */
export function Inspector({ designKey, item }: { designKey: string; item: Item }) {
  const onChange: Change = (change) => updateItem(designKey, item.id, change);
  return (
    <div className="design-inspector stack">
      <TextField
        label="Note"
        rows={item.note.length > 32 ? 3 : 1}
        placeholder="What should change here?"
        value={item.note}
        onChange={(note) => onChange({ note })}
      />
      {item.type === "drawing" && <DrawingView drawing={item} onChange={onChange} />}
      {item.type === "pin" && item.original && (
        <Adjustments pin={item} original={item.original} onChange={onChange} />
      )}
    </div>
  );
}

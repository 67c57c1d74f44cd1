import { TextField } from "../components";
import {
  computed,
  expectationOf,
  isAboutPage,
  KINDS,
  kindsFor,
  targetOf,
  type Expectation,
  type Kind,
  type Subject,
} from "./expectation";

const WANTED_LABELS: Partial<Record<Kind, string>> = {
  text: "The right text",
  contains: "The right text",
  value: "The right value",
  count: "The right number",
  url: "The right address, where * is any text",
  request: "The request that has to succeed, such as POST /api/items/*",
};

interface ExpectationFieldsProps {
  subject: Subject;
  expectation: Expectation;
  onChange: (expectation: Expectation) => void;
}

export function ExpectationFields({ subject, expectation, onChange }: ExpectationFieldsProps) {
  const { kind, wanted, property } = expectation;
  const { selector = "", within, hasText } = targetOf(expectation, subject);
  const edit = (change: Partial<Expectation>) => onChange({ ...expectation, ...change });
  const scope = [within && `in ${within}`, hasText && `with “${hasText}”`].filter(Boolean);
  const wantedLabel = WANTED_LABELS[kind];

  function changeKind(next: Kind) {
    const keepsText = wantedLabel === WANTED_LABELS[next] && wantedLabel !== undefined;
    const { selector } = expectation;
    onChange({ ...expectationOf(next, subject), selector, ...(keepsText && { wanted }) });
  }

  return (
    <>
      <div className="fields">
        <TextField
          mono
          label={isAboutPage(kind) ? "Then this" : ["Then this", ...scope].join(" ")}
          value={isAboutPage(kind) ? "the page" : selector}
          readOnly={isAboutPage(kind)}
          onChange={(selector) => edit({ selector })}
        />
        <label className="field">
          Should
          <select
            className="input"
            value={kind}
            onChange={({ target }) => changeKind(target.value as Kind)}
          >
            {kindsFor(subject).map((key) => (
              <option key={key} value={key}>
                {KINDS[key]}
              </option>
            ))}
          </select>
        </label>
      </div>
      {wantedLabel && (
        <TextField
          data-autofocus
          label={wantedLabel}
          required={kind !== "text" && kind !== "value"}
          pattern={kind === "count" ? "\\d{1,6}" : undefined}
          value={wanted}
          onChange={(wanted) => edit({ wanted })}
        />
      )}
      {kind === "style" && (
        <div className="fields">
          <TextField
            mono
            required
            label="CSS property"
            value={property}
            onChange={(property) => edit({ property, wanted: computed(subject.pick, property) })}
          />
          <TextField
            mono
            required
            label="Its computed value"
            value={wanted}
            onChange={(wanted) => edit({ wanted })}
          />
        </div>
      )}
    </>
  );
}

import { useState } from "react";
import type { SourcePlace, Trace, TracedFunction, TraceOrigin, Variable } from "../../api/protocol";
import { Badge, Button, CodeView, languageOf, Notice, SourceDialog } from "../../components";
import { count } from "../../lib/words";
import { placeOf } from "../RegionDialog";
import "./causes.css";

const FIRST_FUNCTIONS = 4;

const ORIGINS = { write: "Written at", markup: "Its markup is at", throw: "An error came up at" };

function Place({ project, place }: { project: string; place: SourcePlace }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="cause-place mono" onClick={() => setOpen(true)}>
        {placeOf(place)}
      </button>
      {isOpen && <SourceDialog project={project} place={place} onClose={() => setOpen(false)} />}
    </>
  );
}

function Values({ values }: { values: Variable[] }) {
  if (values.length === 0) return null;
  return (
    <dl className="cause-values mono small">
      {values.map(({ name, value }) => (
        <div key={name}>
          <dt className="muted">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Origin({ project, origin }: { project: string; origin: TraceOrigin }) {
  const { kind, place, code, values, hits } = origin;
  return (
    <section className="stack">
      <div>
        {ORIGINS[kind]} <Place project={project} place={place} />
        {origin.function && `, in ${origin.function}`}
      </div>
      {code && (
        <div className="card">
          <CodeView wrap code={code} language={languageOf(place.path)} />
        </div>
      )}
      <Values values={values} />
      {hits > 1 && values.length > 0 && (
        <p className="muted small">The line ran {hits} times. This run fits the text best.</p>
      )}
    </section>
  );
}

function FunctionRow({ project, traced }: { project: string; traced: TracedFunction }) {
  const { name, place, calls, returned, values, returnedTheValue } = traced;
  const hasResult = returned !== null && returned !== "undefined";
  return (
    <li className="cause-row">
      <div className="row wrap">
        <strong>{name}</strong>
        <Place project={project} place={place} />
        <span className="muted small grow">{count(calls, "call")}</span>
        {returnedTheValue && <Badge tone="accent">returned this value</Badge>}
      </div>
      <Values values={hasResult ? [...values, { name: "return", value: returned }] : values} />
    </li>
  );
}

function Functions({ project, trace }: TraceViewProps) {
  const [showsAll, setShowsAll] = useState(false);
  const { functions, moreFunctions } = trace;
  const shown = showsAll ? functions : functions.slice(0, FIRST_FUNCTIONS);
  const folded = functions.length - shown.length;
  return (
    <section className="stack">
      <span className="muted small">Functions that ran, the likeliest cause first</span>
      <ol className="card divided">
        {shown.map((traced, index) => (
          <FunctionRow key={index} project={project} traced={traced} />
        ))}
      </ol>
      {folded > 0 && (
        <div>
          <Button small variant="quiet" onClick={() => setShowsAll(true)}>
            Show {folded} more
          </Button>
        </div>
      )}
      {folded === 0 && moreFunctions > 0 && (
        <p className="muted small">{count(moreFunctions, "other function")} ran too.</p>
      )}
    </section>
  );
}

interface TraceViewProps {
  project: string;
  trace: Trace;
}

export function TraceView({ project, trace }: TraceViewProps) {
  const { run, text, step, origin, functions, responses, notes } = trace;
  return (
    <div className="stack cause">
      {text === null ? (
        <Notice>{run.message || "The last step names no single element."}</Notice>
      ) : (
        <p>
          <strong>“{text}”</strong> was last set in the step: {step}
        </p>
      )}
      {origin && <Origin project={project} origin={origin} />}
      {!origin && text !== null && (
        <p className="muted">No line of the project was seen to write it.</p>
      )}
      {notes.map((note) => (
        <p key={note} className="muted small">
          {note}
        </p>
      ))}
      {functions.length > 0 && <Functions project={project} trace={trace} />}
      {responses.length > 0 && (
        <section className="stack">
          <span className="muted small">Responses that hold the same value</span>
          <ul className="card divided">
            {responses.map(({ method, url, status, path, excerpt }) => (
              <li key={url} className="cause-row">
                <span className="mono small">{`${method} ${url} (${status})`}</span>
                <Values values={[{ name: path ?? "body", value: excerpt }]} />
              </li>
            ))}
          </ul>
        </section>
      )}
    </div>
  );
}

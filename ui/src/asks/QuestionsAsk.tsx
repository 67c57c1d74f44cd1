import { MessageCircleQuestion } from "lucide-react";
import { useId, type FormEvent } from "react";
import type { Question } from "../api/protocol";
import { Button } from "../components";
import { AskFrame, type Answering } from "./AskFrame";
import type { Response } from "./unsent";

const NO_RESPONSE: Response = { chosen: [], typed: "" };

interface QuestionFieldProps {
  question: Question;
  response: Response;
  onChange: (response: Response) => void;
}

function QuestionField({ question, response: { chosen, typed }, onChange }: QuestionFieldProps) {
  const { options, multiple } = question;
  const name = useId();

  function toggle(label: string) {
    if (!multiple) return onChange({ chosen: [label], typed: "" });
    const others = chosen.filter((other) => other !== label);
    onChange({ chosen: chosen.includes(label) ? others : [...others, label], typed });
  }

  return (
    <fieldset className="question">
      <legend>{question.question}</legend>
      {options.map(({ label, description }, index) => (
        <label key={index} className="option">
          <input
            type={multiple ? "checkbox" : "radio"}
            name={name}
            checked={chosen.includes(label)}
            onChange={() => toggle(label)}
          />
          <span className="grow">
            {label}
            {description && <span className="menu-detail">{description}</span>}
          </span>
        </label>
      ))}
      <input
        className="input"
        aria-label="Your own answer"
        placeholder={options.length > 0 ? "Or answer in your own words" : "Your answer"}
        value={typed}
        onChange={({ target }) => onChange({ chosen: multiple ? chosen : [], typed: target.value })}
      />
    </fieldset>
  );
}

export function QuestionsAsk(props: Answering & { questions: Question[] }) {
  const { questions, answer, busy, unsent, setUnsent } = props;
  const responses = unsent.responses ?? questions.map(() => NO_RESPONSE);
  const choices = responses.map(({ chosen, typed }) => [...chosen, typed.trim()].filter(Boolean));

  function submit(event: FormEvent) {
    event.preventDefault();
    answer({ type: "choices", choices });
  }

  return (
    <AskFrame icon={MessageCircleQuestion} title="The agent asks">
      <form className="stack" onSubmit={submit}>
        {questions.map((question, index) => (
          <QuestionField
            key={index}
            question={question}
            response={responses[index] ?? NO_RESPONSE}
            onChange={(response) => setUnsent({ responses: responses.with(index, response) })}
          />
        ))}
        <div className="row">
          <Button
            type="submit"
            variant="primary"
            busy={busy}
            disabled={choices.some((c) => c.length === 0)}
          >
            Answer
          </Button>
          <Button disabled={busy} onClick={() => answer({ type: "refuse", reason: null })}>
            Skip
          </Button>
        </div>
      </form>
    </AskFrame>
  );
}

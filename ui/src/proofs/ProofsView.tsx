import {
  ChevronDown,
  ChevronRight,
  Ellipsis,
  FileCode,
  KeyRound,
  Pencil,
  Play,
  ShieldCheck,
  Square,
  Trash2,
  Wrench,
} from "lucide-react";
import { useState } from "react";
import { request } from "../api/client";
import type { Project, ProofReport } from "../api/protocol";
import {
  Button,
  Confirm,
  EmptyState,
  IconButton,
  Loading,
  Menu,
  MenuItem,
  reportError,
} from "../components";
import { attach, detachEverywhere, focusComposer } from "../drafts/store";
import { useRequest } from "../lib/useRequest";
import { showChat } from "../shell/layout";
import { Page } from "../shell/Page";
import { ProblemNotice } from "../shell/ProblemNotice";
import { useDraftKey } from "../transcript/target";
import { Causes } from "./causes/Causes";
import { ConfirmFix } from "./causes/ConfirmFix";
import { dropSearch } from "./causes/store";
import { ChangeNotice } from "./ChangeNotice";
import { EditDialog, ExportDialog } from "./FileDialogs";
import { NeedNotice } from "./NeedNotice";
import { ProofCard } from "./ProofCard";
import { dismissProblem, replayProofs, stopReplays, useReplays } from "./replays";

interface KeptProofProps {
  project: Project;
  report: ProofReport;
  isRunning: boolean;
  /** Absent while any proof runs. */
  onRun?: () => void;
  onChanged: () => void;
}

function KeptProof({ project, report, isRunning, onRun, onChanged }: KeptProofProps) {
  const [dialog, setDialog] = useState<"edit" | "export" | "forget" | "delete">();
  const [toggled, setToggled] = useState<boolean>();
  const draftKey = useDraftKey(project);
  const isOpen = toggled ?? (report.last !== null && report.last.ending !== "passed");
  const file = { project: project.path, name: report.name };

  function close() {
    setDialog(undefined);
    onChanged();
  }

  function handToAgent() {
    attach(draftKey, { type: "proof", report });
    showChat();
    focusComposer();
  }

  async function remove() {
    await dropSearch(file);
    await request("proof.delete", file);
    detachEverywhere(
      (it) =>
        it.type === "proof" &&
        it.report.name === report.name &&
        it.report.steps[0] === report.steps[0],
    );
  }

  const hasSecrets = report.steps.some((words) => /\{env:|with the sign-in/.test(words));
  const actions = (
    <>
      <Button small busy={isRunning} disabled={!onRun} onClick={onRun}>
        Replay
      </Button>
      <Menu
        align="end"
        trigger={<IconButton small icon={Ellipsis} label="Actions for the proof" />}
      >
        <MenuItem icon={Wrench} onSelect={handToAgent}>
          Attach to the chat
        </MenuItem>
        <MenuItem icon={Pencil} onSelect={() => setDialog("edit")}>
          Edit
        </MenuItem>
        <MenuItem icon={FileCode} onSelect={() => setDialog("export")}>
          Export for Playwright
        </MenuItem>
        {hasSecrets && (
          <MenuItem icon={KeyRound} onSelect={() => setDialog("forget")}>
            Forget its sign-in and secrets
          </MenuItem>
        )}
        <MenuItem icon={Trash2} onSelect={() => setDialog("delete")}>
          Delete
        </MenuItem>
      </Menu>
      <IconButton
        small
        icon={isOpen ? ChevronDown : ChevronRight}
        label="Steps and screenshots"
        aria-expanded={isOpen}
        onClick={() => setToggled(!isOpen)}
      />
    </>
  );
  return (
    <ProofCard report={report} actions={actions} folded={!isOpen}>
      {report.last?.need && <NeedNotice {...file} need={report.last.need} onProvided={onRun} />}
      {report.change && (
        <ChangeNotice
          project={project.path}
          report={report}
          change={report.change}
          onSettled={onChanged}
        />
      )}
      <Causes project={project.path} report={report} onReverted={onRun} />
      <ConfirmFix project={project.path} report={report} onChecked={onChanged} />
      {dialog === "edit" && <EditDialog {...file} onClose={close} />}
      {dialog === "export" && <ExportDialog {...file} onClose={close} />}
      {dialog === "forget" && (
        <Confirm
          title="Forget its sign-in and secrets?"
          verb="Forget"
          action={() => request("proof.forget", file)}
          onClose={close}
        >
          The next replay asks for them again, as do other proofs that share them.
        </Confirm>
      )}
      {dialog === "delete" && (
        <Confirm title={`Delete ${report.name}?`} verb="Delete" action={remove} onClose={close}>
          Its file is deleted, and no chat or card has to pass it any more.
        </Confirm>
      )}
    </ProofCard>
  );
}

export function ProofsView({ project }: { project: Project }) {
  const { running, ended, problem } = useReplays(project.path);
  const list = useRequest("proof.list", { project: project.path }, ended);
  const { reply: reports, failure, reload } = list;
  const busy = running !== undefined;

  function replay(chosen: ProofReport[]) {
    const names = chosen.map(({ name }) => name);
    void replayProofs(project.path, names);
  }

  const controls = (
    <>
      <span className="muted small truncate grow">Replayed with no model</span>
      {busy && (
        <Button icon={Square} onClick={() => void stopReplays(project.path).catch(reportError)}>
          Stop
        </Button>
      )}
      <Button
        variant="primary"
        icon={Play}
        busy={busy}
        disabled={!reports?.length}
        onClick={() => replay(reports ?? [])}
      >
        Replay all
      </Button>
    </>
  );
  return (
    <Page title="Proofs" controls={controls}>
      {failure && <ProblemNotice problem={failure} />}
      {problem && (
        <ProblemNotice problem={problem} onDismiss={() => dismissProblem(project.path)} />
      )}
      {!reports && !failure && <Loading>Reading the proofs…</Loading>}
      {reports?.length === 0 && (
        <EmptyState icon={ShieldCheck} title="No proofs yet">
          Reproduce a bug in the browser, pick the thing that is wrong, and say what it should be.
          The agent is then done only when that check passes.
        </EmptyState>
      )}
      {reports?.map((report) => (
        <KeptProof
          key={report.name}
          project={project}
          report={report}
          isRunning={running === report.name}
          onRun={busy ? undefined : () => replay([report])}
          onChanged={reload}
        />
      ))}
    </Page>
  );
}

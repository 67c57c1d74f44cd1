import {
  ChevronDown,
  ChevronRight,
  Ellipsis,
  FileCode,
  Pencil,
  Play,
  ShieldCheck,
  Trash2,
  Wrench,
} from "lucide-react";
import { useState } from "react";
import { request } from "../api/client";
import type { Project, ProofReport } from "../api/protocol";
import { Button, Confirm, EmptyState, IconButton, Loading, Menu, MenuItem } from "../components";
import { attach, focusComposer } from "../drafts/store";
import { useAction } from "../lib/useAction";
import { useRequest } from "../lib/useRequest";
import { showChat } from "../shell/layout";
import { Page } from "../shell/Page";
import { ProblemNotice } from "../shell/ProblemNotice";
import { useDraftKey } from "../transcript/target";
import { ChangeNotice } from "./ChangeNotice";
import { EditDialog, ExportDialog } from "./FileDialogs";
import { ProofCard } from "./ProofCard";

interface KeptProofProps {
  project: Project;
  report: ProofReport;
  isRunning: boolean;
  /** Absent while any proof runs. */
  onRun?: () => void;
  onChanged: () => void;
}

function KeptProof({ project, report, isRunning, onRun, onChanged }: KeptProofProps) {
  const [dialog, setDialog] = useState<"edit" | "export" | "delete">();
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
      {report.change && (
        <ChangeNotice
          project={project.path}
          report={report}
          change={report.change}
          onSettled={onChanged}
        />
      )}
      {dialog === "edit" && <EditDialog {...file} onClose={close} />}
      {dialog === "export" && <ExportDialog {...file} onClose={close} />}
      {dialog === "delete" && (
        <Confirm
          title={`Delete ${report.name}?`}
          verb="Delete"
          action={() => request("proof.delete", file)}
          onClose={close}
        >
          Its file is deleted, and no chat or card has to pass it any more.
        </Confirm>
      )}
    </ProofCard>
  );
}

export function ProofsView({ project }: { project: Project }) {
  const { reply: reports, failure, reload } = useRequest("proof.list", { project: project.path });
  const [running, setRunning] = useState<string>();
  const { run, busy, failure: refusal, dismiss } = useAction();

  function replay(chosen: ProofReport[]) {
    run(async () => {
      for (const { name } of chosen) {
        setRunning(name);
        await request("proof.run", { project: project.path, name }).finally(reload);
      }
    });
  }

  const controls = (
    <>
      <span className="muted small truncate grow">Replayed with no model</span>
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
      {refusal && <ProblemNotice problem={refusal} onDismiss={dismiss} />}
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
          isRunning={busy && running === report.name}
          onRun={busy ? undefined : () => replay([report])}
          onChanged={reload}
        />
      ))}
    </Page>
  );
}

import { FileSearch, FolderTree } from "lucide-react";
import { useCallback, useEffect, useMemo, useState } from "react";
import type { Project, WorkingCopy } from "../api/protocol";
import { IconButton, Loading, Notice, RetryButton } from "../components";
import { showShortcut } from "../lib/keys";
import { relativeTo } from "../lib/words";
import { selectSession, useSessionId } from "../sessions/store";
import { useFileRequest, type FileLocation } from "../shell/openFile";
import { SHORTCUTS } from "../shell/shortcuts";
import { useDraftKey } from "../transcript/target";
import { goToFile, usePanelRequest } from "./commands";
import { CopyMenu } from "./CopyMenu";
import { FileBrowser } from "./FileBrowser";
import "./files.css";
import { FileTabs } from "./FileTabs";
import { FileView } from "./FileView";
import { NewFileDialog } from "./NewFileDialog";
import { showFile, showFolders, useTabs } from "./store";
import { UnsavedElsewhere } from "./UnsavedElsewhere";
import { useProjectChoice, useScope, useWorkingCopy, type Scope } from "./workingCopy";

function sessionMeant({ session }: FileLocation, chat: string | undefined): string | undefined {
  return session === undefined ? chat : (session ?? undefined);
}

/** Takes the file that was asked for, once this copy is the one that is meant. */
function useJump(scope: Scope, copy: WorkingCopy, chat: string | undefined) {
  const location = useFileRequest((request) => request.location);
  const [jump, setJump] = useState<FileLocation>();
  const isMeant = location && sessionMeant(location, chat) === scope.session;
  if (isMeant && location !== jump) setJump(location);

  useEffect(() => {
    if (!isMeant) return;
    showFile({ scope, copy, path: relativeTo(copy.root, location.path) });
    useFileRequest.setState({ location: undefined });
  }, [isMeant, location, scope, copy]);

  const onJumped = useCallback(() => setJump(undefined), []);
  return { jump: location ? undefined : jump, onJumped };
}

interface CopyViewProps {
  project: Project;
  scope: Scope;
  copy: WorkingCopy;
  onRetry: () => void;
}

function CopyView({ project, scope, copy, onRetry }: CopyViewProps) {
  const chat = useSessionId(project.path);
  const { copy: chatsCopy } = useWorkingCopy({ project: project.path, session: chat });
  const draftKey = useDraftKey(project);
  const { paths, active } = useTabs(copy);
  const files = useMemo(() => paths.map((path) => ({ scope, copy, path })), [paths, scope, copy]);
  const file = files.find(({ path }) => path === active);
  const { jump, onJumped } = useJump(scope, copy, chat);
  const wanted = usePanelRequest((request) => request.wanted);

  useEffect(() => {
    if (wanted === "search") showFolders(copy);
  }, [wanted, copy]);

  return (
    <>
      <div className="file-bar file-top row">
        <IconButton
          icon={FolderTree}
          label="Folders and search"
          aria-pressed={!file}
          onClick={() => showFolders(copy)}
        />
        <IconButton
          icon={FileSearch}
          label="Go to a file"
          title={`Go to a file (${showShortcut(SHORTCUTS.goToFile)})`}
          onClick={goToFile}
        />
        <div className="row grow" onClickCapture={onJumped}>
          <FileTabs files={files} active={active} />
        </div>
        <CopyMenu copy={copy} chat={chat} chatsCopy={chatsCopy} />
      </div>
      {file ? (
        <FileView
          key={file.path}
          file={file}
          draftKey={draftKey}
          isElsewhere={chatsCopy?.id !== copy.id}
          jump={jump}
          onJumped={onJumped}
          onRetry={onRetry}
        />
      ) : (
        <FileBrowser scope={scope} copy={copy} />
      )}
      {wanted === "new" && (
        <NewFileDialog
          scope={scope}
          copy={copy}
          onClose={() => usePanelRequest.setState({ wanted: undefined })}
        />
      )}
    </>
  );
}

function ScopeView({ project, session }: { project: Project; session?: string }) {
  const scope = useMemo(() => ({ project: project.path, session }), [project.path, session]);
  const { copy, failure, reload } = useWorkingCopy(scope);
  if (copy) {
    return <CopyView key={copy.id} project={project} scope={scope} copy={copy} onRetry={reload} />;
  }
  if (!failure) {
    return (
      <div className="empty-state">
        <Loading>Finding the files…</Loading>
      </div>
    );
  }
  return (
    <div className="panel-body stack">
      <Notice
        tone="bad"
        title="The files cannot be reached"
        actions={<RetryButton onClick={reload} />}
      >
        {failure.message}
      </Notice>
      <UnsavedElsewhere />
    </div>
  );
}

export function FilesPanel({ project }: { project: Project }) {
  const chat = useSessionId(project.path);
  const { session } = useScope(project.path);
  const location = useFileRequest((request) => request.location);

  // Another chat's file brings that chat along, so that the two columns agree.
  useEffect(() => {
    if (!location) return;
    const meant = sessionMeant(location, chat);
    if (meant && meant !== chat) selectSession(project.path, meant);
    useProjectChoice.setState({ besideChat: meant ? undefined : chat });
  }, [location, chat, project.path]);

  return <ScopeView key={`${project.path} ${session}`} project={project} session={session} />;
}

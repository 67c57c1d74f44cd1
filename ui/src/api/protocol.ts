// Generated from crates/protocol. To refresh it:
// UPDATE_GENERATED=1 cargo test -p porthole-protocol

export type Methods = {
  "app.info": { params: GetAppInfo; reply: AppInfo };
  "app.doctor": { params: Doctor; reply: Array<Check> };
  "disk.measure": { params: MeasureDisk; reply: Array<DiskUse> };
  "disk.clean": { params: CleanDisk; reply: null };
  "editor.open": { params: OpenInEditor; reply: null };
  "blob.put": { params: PutImage; reply: Image };
  "blob.get": { params: GetBlob; reply: string };
  "project.list": { params: ListProjects; reply: Array<RecentProject> };
  "project.open": { params: OpenProject; reply: Project };
  "project.get": { params: GetProject; reply: Project };
  "project.close": { params: CloseProject; reply: null };
  "project.move": { params: MoveProject; reply: null };
  "project.example": { params: CopyExample; reply: Project };
  "project.trust": { params: TrustProject; reply: Project };
  "project.folders": { params: ListFolders; reply: FolderListing };
  "project.files": { params: FindFiles; reply: Array<string> };
  "project.shortcuts": { params: ListPromptCompletions; reply: PromptCompletions };
  "project.source": { params: ReadSource; reply: string };
  "file.workingCopy": { params: GetWorkingCopy; reply: WorkingCopy };
  "file.open": { params: OpenFile; reply: OpenedFile | null };
  "file.save": { params: SaveFile; reply: SaveOutcome };
  "file.resolve": { params: ResolveFiles; reply: Array<string | null> };
  "file.list": { params: ListFolder; reply: FolderEntries };
  "file.search": { params: SearchText; reply: TextMatches };
  "file.attachExcerpt": { params: AttachExcerpt; reply: Attachment };
  "file.attachUpload": { params: AttachUpload; reply: Attachment };
  "cause.trace": { params: TraceProof; reply: Trace };
  "cause.traceSteps": { params: TraceSteps; reply: Trace };
  "cause.bisect": { params: BisectProof; reply: Bisection };
  "cause.confirmFix": { params: ConfirmFix; reply: ProofReport };
  "cause.stop": { params: StopBisect; reply: null };
  "cause.revert": { params: RevertHunks; reply: null };
  "session.list": { params: ListSessions; reply: Array<SessionSummary> };
  "session.records": { params: GetRecords; reply: Array<Record> };
  "session.page": { params: GetPage; reply: Array<Record> };
  "session.send": { params: SendPrompt; reply: SessionSummary };
  "session.stop": { params: StopTurn; reply: null };
  "session.withdraw": { params: WithdrawPrompt; reply: null };
  "session.tighten": { params: TightenPreset; reply: null };
  "session.answer": { params: AnswerAsk; reply: null };
  "session.rename": { params: RenameSession; reply: null };
  "session.delete": { params: DeleteSession; reply: null };
  "session.search": { params: SearchSessions; reply: Array<SessionMatch> };
  "session.fork": { params: ForkSession; reply: SessionSummary };
  "session.export": { params: ExportSession; reply: string };
  "session.save": { params: SaveSession; reply: string };
  "session.locate": { params: LocateSession; reply: string | null };
  "session.tour": { params: StartTour; reply: SessionSummary };
  "changes.list": { params: ListChanges; reply: Array<FileDiff> };
  "changes.undo": { params: Undo; reply: Changes };
  "changes.uncertain": { params: ListUncertainChanges; reply: Array<FileDiff> };
  "changes.undoChosen": { params: UndoChosen; reply: Changes };
  "changes.displaced": { params: ListDisplaced; reply: Array<Displaced> };
  "changes.restore": { params: RestoreDisplaced; reply: Changes };
  "changes.redo": { params: Redo; reply: Changes };
  "changes.revert": { params: RevertFile; reply: Changes };
  "git.state": { params: GetGitState; reply: GitState | null };
  "git.files": { params: ListChangedFiles; reply: Array<ChangedFile> };
  "git.diff": { params: GetReviewDiff; reply: ReviewDiff };
  "git.stage": { params: StageChanges; reply: null };
  "git.unstage": { params: UnstageChanges; reply: null };
  "git.revert": { params: RevertChange; reply: Array<FileChange> };
  "git.undoRevert": { params: UndoRevert; reply: Changes };
  "git.branches": { params: ListBranches; reply: Array<GitBranch> };
  "git.propose": { params: ProposeCommitMessage; reply: ProposedMessage };
  "git.run": { params: RunGitTask; reply: GitOutcome };
  "git.progress": { params: GetGitProgress; reply: GitProgress | null };
  "git.stop": { params: StopGitTask; reply: null };
  "git.draftPullRequest": { params: DraftPullRequest; reply: PullRequestDraft };
  "git.pullRequest": { params: GetPullRequest; reply: PullRequestStatus | null };
  "git.checkLog": { params: GetCheckLog; reply: string | null };
  "board.list": { params: ListBoards; reply: BoardUpdate };
  "board.add": { params: AddBoard; reply: Board };
  "board.edit": { params: EditBoard; reply: Board };
  "board.delete": { params: DeleteBoard; reply: null };
  "card.add": { params: AddCard; reply: Card };
  "card.update": { params: UpdateCard; reply: Card };
  "card.move": { params: MoveCard; reply: Card };
  "card.comment": { params: CommentOnCard; reply: Card };
  "card.delete": { params: DeleteCard; reply: null };
  "card.search": { params: SearchCards; reply: Array<CardId> };
  "card.run": { params: RunCard; reply: Card };
  "card.stop": { params: StopCard; reply: Card };
  "card.sendBack": { params: SendCardBack; reply: Card };
  "card.diff": { params: GetCardDiff; reply: Array<FileDiff> };
  "card.merge": { params: MergeCard; reply: MergeResult };
  "card.resolve": { params: ResolveCardConflict; reply: Card };
  "card.pullRequest": { params: OpenPullRequest; reply: string };
  "card.preview": { params: PreviewCard; reply: string };
  "card.openPage": { params: OpenCardPage; reply: null };
  "card.commandPage": { params: CommandCardPage; reply: null };
  "card.startAttempts": { params: StartAttempts; reply: Card };
  "card.keepAttempt": { params: KeepAttempt; reply: Card };
  "card.discard": { params: DiscardCardWork; reply: Card };
  "board.rehearse": { params: Rehearse; reply: Rehearsal };
  "channel.send": { params: SendPost; reply: Post };
  "channel.reply": { params: ReplyToPost; reply: Post };
  "channel.dismiss": { params: DismissBlocker; reply: null };
  "proof.list": { params: ListProofs; reply: Array<ProofReport> };
  "proof.recording": { params: GetRecording; reply: Recording };
  "proof.provide": { params: ProvideForProof; reply: null };
  "proof.forget": { params: ForgetProofSecrets; reply: null };
  "proof.signIn": { params: ExportSignIn; reply: string };
  "proof.run": { params: RunProof; reply: ProofReport };
  "proof.stop": { params: StopProof; reply: null };
  "proof.add": { params: AddProof; reply: ProofReport };
  "proof.read": { params: ReadProof; reply: string };
  "proof.rewrite": { params: RewriteProof; reply: ProofReport };
  "proof.delete": { params: DeleteProof; reply: null };
  "proof.accept": { params: AcceptProof; reply: null };
  "proof.restore": { params: RestoreProof; reply: null };
  "proof.export": { params: ExportProof; reply: string };
  "routine.list": { params: ListRoutines; reply: Array<RoutineSummary> };
  "routine.preview": { params: PreviewSchedule; reply: Timetable };
  "routine.save": { params: SaveRoutine; reply: null };
  "routine.delete": { params: DeleteRoutine; reply: null };
  "routine.run": { params: RunRoutine; reply: RoutineRun };
  "setup.list": { params: ListConfigEntries; reply: Array<ConfigEntry> };
  "setup.change": { params: ChangeConfig; reply: FileDiff };
  "setup.sync": { params: SyncWorkspace; reply: Synced };
  "provider.list": { params: ListProviders; reply: Array<Provider> };
  "provider.connect": { params: ConnectProvider; reply: Provider };
  "provider.disconnect": { params: DisconnectProvider; reply: null };
  "provider.startSignIn": { params: StartSignIn; reply: string };
  "provider.finishSignIn": { params: FinishSignIn; reply: Provider | null };
  "provider.pasteSignIn": { params: PasteSignIn; reply: null };
  "provider.cancelSignIn": { params: CancelSignIn; reply: null };
  "model.abilities": { params: SetModelAbilities; reply: null };
  "model.offline": { params: GetOfflineModels; reply: OfflineModels };
  "model.pull": { params: PullModel; reply: ModelRef | null };
  "model.pause": { params: PausePull; reply: null };
  "settings.getDefaults": { params: GetDefaults; reply: UserDefaults };
  "settings.defaults": { params: SetDefaults; reply: null };
  "guest.missing": { params: ListMissingAdapters; reply: Array<MissingAdapter> };
  "guest.install": { params: InstallAdapter; reply: ModelRef };
  "rules.list": { params: ListRules; reply: RuleBook };
  "rules.explain": { params: Explain; reply: Explanation };
  "rules.set": { params: SetRule; reply: null };
  "rules.forget": { params: ForgetAnswer; reply: null };
  "import.list": { params: ListImports; reply: Array<Import> };
  "import.set": { params: SetImport; reply: null };
  "mcp.list": { params: ListMcpServers; reply: Array<McpServer> };
  "mcp.add": { params: AddMcpServer; reply: null };
  "mcp.remove": { params: RemoveMcpServer; reply: null };
  "mcp.restart": { params: RestartMcpServer; reply: null };
  "mcp.signIn": { params: SignInToMcpServer; reply: string };
  "job.dev": { params: StartDevServer; reply: null };
  "service.restart": { params: RestartService; reply: null };
  "job.output": { params: GetJobOutput; reply: JobOutput };
  "job.kill": { params: KillJob; reply: null };
  "terminal.open": { params: OpenTerminal; reply: TerminalTab };
  "terminal.write": { params: WriteToTerminal; reply: null };
  "terminal.resize": { params: ResizeTerminal; reply: null };
  "terminal.acknowledge": { params: AcknowledgeOutput; reply: null };
  "terminal.close": { params: CloseTerminal; reply: null };
  "terminal.mask": { params: MaskTerminalText; reply: string };
  "terminal.files": { params: FindTerminalFiles; reply: Array<string | null> };
  "terminal.openUrl": { params: OpenTerminalUrl; reply: null };
  "browser.command": { params: CommandBrowser; reply: null };
  "design.inspect": { params: InspectElement; reply: InspectedElement };
  "design.preview": { params: PreviewDesign; reply: Preview };
  "design.backdrop": { params: TakeBackdrop; reply: Backdrop };
  "design.prove": { params: ProveDesign; reply: ProofReport };
  "screen.list": { params: ListScreenSources; reply: ScreenSources };
  "screen.capture": { params: TakeScreenshot; reply: Image };
  "voice.enter": { params: EnterVoice; reply: null };
  "voice.act": { params: ActOnVoice; reply: null };
  "voice.devices": { params: ListVoiceDevices; reply: VoiceDevices };
  "voice.transcribe": { params: Transcribe; reply: string };
  "voice.say": { params: Say; reply: null };
};

/**
 * What a command made of its file holds from now on.
 */
export type AcceptProof = { project: string, name: string, };

/**
 * Says that a viewer has drawn the output up to `end`, which lets more come.
 */
export type AcknowledgeOutput = { id: TerminalId, viewer: string, end: number, };

export type ActOnVoice = { action: VoiceAction, };

/**
 * Ordered from the most lenient to the strictest.
 */
export type Action = "allow" | "ask" | "deny";

export type Activity = "idle" | "working" | "waiting";

export type AddBoard = { project: string, name: string, };

/**
 * It goes last in its column, and runs if that is a running one.
 */
export type AddCard = { project: string,
/**
 * Without one, the backlog of the first board.
 */
column?: ColumnId | null, lane?: LaneId | null, fields: CardFields, };

/**
 * Adds a server to the user's config.
 */
export type AddMcpServer = { name: string,
/**
 * A URL, or a command line.
 */
target: string,
/**
 * The headers of a URL's requests, or the environment variables of a command.
 */
values: { [key in string]: string }, };

/**
 * It never overwrites.
 */
export type AddProof = { project: string, name: string, proof: Proof, };

export type AgentSummary = { name: string, description: string, };

export type Answer = { "type": "allow" } | { "type": "always" } | { "type": "refuse", reason: string | null, } | { "type": "choices", choices: Array<Array<string>>, } | { "type": "picks", picks: Array<Pick>, } | { "type": "plan", text: string,
/**
 * The plan's steps go to the board, and not to this session.
 */
asCards: boolean, };

export type AnswerAsk = { session?: SessionId | null, id: AskId, answer: Answer, };

export type AppInfo = { version: string,
/**
 * The folder that this window or server was started on.
 */
startProject: string | null, configFile: string, dataFolder: string,
/**
 * Closing the window leaves an icon in the tray.
 */
tray: boolean, };

export type Approval = {
/**
 * Such as "Run this command?"
 */
question: string, label: Label,
/**
 * Exactly what will happen.
 */
preview: View | null,
/**
 * Why the call needs approval.
 */
reason: string,
/**
 * What "Always" would save. Empty where the answer is never remembered.
 */
always: Array<Remembered>,
/**
 * How a command would be confined.
 */
confinement: Confinement | null, };

/**
 * Something that the agent cannot go on without.
 */
export type Ask = { "type": "approval", approval: Approval, } | { "type": "questions", questions: Array<Question>, } | { "type": "pick", reason: string, } | { "type": "take_over", reason: string, } | { "type": "terminal", command: string, reason: string,
/**
 * None for the workspace's root.
 */
folder: string | null, } | { "type": "plan", path: string, text: string, };

/**
 * Names something that waits for the user's answer.
 */
export type AskId = string;

/**
 * Masks the secrets in the excerpt.
 */
export type AttachExcerpt = { project: string, session?: SessionId | null, excerpt: Excerpt,
/**
 * All of a file with unsaved edits, which may hold secrets that are not on disk yet.
 */
unsavedText?: string | null, };

/**
 * Tells a picture, a PDF and text apart by their content.
 */
export type AttachUpload = { name: string, base64: string, };

/**
 * The text of a PDF or a text file that the user pasted, dropped or chose.
 */
export type AttachedDocument = { name: string, text: string,
/**
 * What the text lacks of the file, as a sentence.
 */
omitted: string | null, };

export type Attachment = { "type": "file", path: string, text: string,
/**
 * Tells that the model has seen the file, where `text` is all of it.
 */
effect?: Effect | null, } | { "type": "excerpt", excerpt: Excerpt, } | { "type": "document", document: AttachedDocument, } | { "type": "image", image: Image, } | { "type": "pick", pick: Pick, } | { "type": "instruction", name: string, text: string,
/**
 * The command chose the model or the agent, for its own turn only.
 */
setsChoices?: boolean, } | { "type": "hook_context", command: string, text: string,
/**
 * The hook itself failed, and the text says how.
 */
failed: boolean, } | { "type": "console", entry: ConsoleEntry, } | { "type": "terminal", text: string, } | { "type": "quote", source: string, text: string, } | { "type": "proof", report: ProofReport, } | { "type": "loop", run: LoopRun, };

export type Attempt = {
/**
 * The card on the board.
 */
of: CardId,
/**
 * From `a` to `d`. It follows the card's number, as in `12b`.
 */
letter: string,
/**
 * It was not kept, and is stored only until all that it made is removed.
 */
isDropped: boolean, };

/**
 * Who makes an attempt. What is left out is as the card has it.
 */
export type AttemptChoice = { agent?: string | null, model?: ModelRef | null, };

/**
 * Who made a change.
 */
export type Author = "chat" | "unknown" | "unrecorded";

/**
 * What lies under a drawing.
 */
export type Backdrop = {
/**
 * The viewport as the user sees it, with the preview.
 */
picture: Image, region: Pick | null, };

/**
 * A project has one bisect at a time.
 */
export type BisectProof = { project: string, name: string, };

/**
 * One replay of a bisect.
 */
export type BisectTrial = { version: string,
/**
 * None while it runs. A version that ends as "could not run" is skipped.
 */
ending: ProofEnding | null,
/**
 * Why it was skipped.
 */
reason: string | null, };

/**
 * The change with which a proof began to fail.
 */
export type Bisection = {
/**
 * One change, or, where the versions between them cannot run, several. The newest is first.
 */
changes: Array<HistoryChange>,
/**
 * The page at the failing step, before the change and after it.
 */
before: Still, after: Still,
/**
 * How the proof fails after the change.
 */
message: string,
/**
 * The fewest hunks found without which the proof passes.
 */
hunks: Array<FileDiff>, revert: RevertOutcome, trials: Array<BisectTrial>, };

/**
 * The hash of a stored file's bytes.
 */
export type BlobId = string;

export type Board = { id: BoardId, project: string, name: string,
/**
 * From left to right. Each role has at least one.
 */
columns: Array<Column>,
/**
 * From top to bottom, below the cards that are in no lane.
 */
lanes: Array<Lane>,
/**
 * The names of the workspaces over which it spreads the cards that name none.
 */
workspaces: Array<string>, };

/**
 * Without `before`, a column or a lane goes last. Deleting one moves its cards, and loses none.
 */
export type BoardEdit = { "type": "rename", name: string, } | { "type": "add_column", name: string, role: ColumnRole, before: ColumnId | null, } | { "type": "rename_column", column: ColumnId, name: string, } | { "type": "move_column", column: ColumnId, before: ColumnId | null, } | { "type": "delete_column", column: ColumnId, } | { "type": "add_lane", name: string, before: LaneId | null, } | { "type": "rename_lane", lane: LaneId, name: string, } | { "type": "move_lane", lane: LaneId, before: LaneId | null, } | { "type": "delete_lane", lane: LaneId, } | { "type": "spread", workspaces: Array<string>, };

export type BoardId = string;

/**
 * What changed on a project's boards since the update before. The first holds everything.
 */
export type BoardUpdate = {
/**
 * It holds everything, and replaces what the subscriber had.
 */
whole: boolean,
/**
 * Every board, in every update.
 */
boards: Array<Board>,
/**
 * The cards that are new or changed, in the order of their positions.
 */
cards: Array<Card>,
/**
 * The attempts that are new or changed. One that is kept comes next among the cards.
 */
attempts: Array<Card>,
/**
 * Cards and attempts.
 */
removed: Array<CardId>,
/**
 * How many cards run at once.
 */
parallel: number, };

/**
 * What the person does in the panel. Input goes to the active tab, in the order that the commands
 * arrive: send the next when the last was answered.
 */
export type BrowserCommand = { "type": "open", url: string, } | { "type": "back" } | { "type": "forward" } | { "type": "reload" } | { "type": "stop" } | { "type": "new_tab", url: string | null, } | { "type": "switch_tab", tab: TabId, } | { "type": "close_tab", tab: TabId, } | { "type": "mouse", mouse: MouseInput, } | { "type": "wheel", x: number, y: number, deltaX: number, deltaY: number, modifiers: Modifiers, } | { "type": "key", key: KeyInput, } | { "type": "insert_text", text: string, } | { "type": "compose", text: string, } | { "type": "copy", cut: boolean, } | { "type": "resize", viewport: Viewport, } | { "type": "emulate", emulation: Emulation, } | { "type": "end_mock", id: number, } | { "type": "take_over" } | { "type": "hand_back" } | { "type": "answer_dialog", accept: boolean, value: string | null, } | { "type": "answer_select", index: number | null, } | { "type": "answer_suggestion", index: number | null, } | { "type": "answer_sign_in", login: HttpLogin | null, } | { "type": "answer_files", files: Array<ChosenFile>, } | { "type": "real_window", open: boolean, } | { "type": "show", context: string | null, } | { "type": "request_detail", tab: TabId, id: number, } | { "type": "pick", command: PickCommand, };

/**
 * A card's own tabs, cookies and storage.
 */
export type BrowserContextInfo = { id: string, title: string, };

/**
 * All that the panel shows around the page's pixels.
 */
export type BrowserState = { status: BrowserStatus, tabs: Array<Tab>, active: TabId | null, control: Control, viewport: Viewport, emulation: Emulation, mocks: Array<MockInfo>,
/**
 * What the active tab waits for, and its pixels do not show.
 */
prompt: PagePrompt | null,
/**
 * The newest last.
 */
downloads: Array<Download>,
/**
 * Another Porthole holds the usual profile, so sign-ins made here are not kept.
 */
temporaryProfile: boolean,
/**
 * The tabs are in a window of their own, until the person closes it or brings them back.
 */
realWindow: boolean, };

export type BrowserStatus = { "type": "closed" } | { "type": "starting" } | { "type": "running" } | { "type": "failed", message: string, };

/**
 * A subscription begins with `state`, then `cleared` and the kept entries for each tab, then
 * `contexts`. It begins again in that way when the contexts change.
 */
export type BrowserUpdate = { "type": "state", state: BrowserState, } | { "type": "contexts", contexts: Array<BrowserContextInfo>, shown: string | null, } | { "type": "cleared", tab: TabId, } | { "type": "console", tab: TabId, entries: Array<ConsoleEntry>, } | { "type": "network", tab: TabId, entries: Array<NetworkEntry>, } | { "type": "request_detail", tab: TabId, detail: RequestDetail, } | { "type": "highlight", tab: TabId, rect: PageRect, label: string, } | { "type": "cursor", cursor: string, } | { "type": "copied", text: string, } | { "type": "pick", update: PickUpdate, };

/**
 * Names a tool call. Unique within a session, whatever the provider sent.
 */
export type CallId = string;

export type CallResult = { tool: string, status: CallStatus, label: Label,
/**
 * What the model is told.
 */
content: Array<Content>, view: View | null, note: Note | null, effects: Array<Effect>, changes: Changes, };

export type CallStatus = "done" | "failed" | "refused" | "interrupted";

export type CancelSignIn = globalThis.Record<symbol, never>;

/**
 * It is stored as JSON, so it changes only in ways that keep old cards readable.
 */
export type Card = { id: CardId, project: string, number: number, board: BoardId, column: ColumnId,
/**
 * The role of its column. Only `porthole-card` changes it.
 */
role: ColumnRole, lane: LaneId | null,
/**
 * Within a column, the lowest is on top.
 */
position: number, title: string,
/**
 * Markdown.
 */
body: string, labels: Array<string>, attachments: Array<Attachment>,
/**
 * The cards that have to be done before it starts.
 */
after: Array<number>,
/**
 * Its agent, model, gate and budget.
 */
choices: TurnOptions, scope: CardScope,
/**
 * The name of the workspace to run in. Without it, its board or its project says.
 */
workspace: string | null, comments: Array<CardComment>, run: CardRun,
/**
 * None for a card on the board.
 */
attempt?: Attempt, droppedAttempts?: Array<DroppedAttempt>, created: number, updated: number, };

export type CardComment = { author: CommentAuthor, text: string,
/**
 * The line of the diff that it is about.
 */
place: DiffPlace | null, at: number,
/**
 * The work that it was about is discarded, so no agent is given it.
 */
outdated: boolean, };

/**
 * What is written on a card. A field that is left out stays as it is.
 */
export type CardFields = { title?: string | null, body?: string | null, labels?: Array<string> | null, attachments?: Array<Attachment> | null, after?: Array<number> | null, choices?: TurnOptions | null, scope?: CardScope | null,
/**
 * An empty name leaves the choice to the board.
 */
workspace?: string | null, };

/**
 * Unique over all projects. People see the card's number instead.
 */
export type CardId = string;

export type CardRun = { status: CardStatus,
/**
 * One line, such as "Editing Checkout.tsx".
 */
doing: string | null, session: SessionId | null,
/**
 * The name of the workspace that has its worktree. None for this machine.
 */
workspace: string | null,
/**
 * None where it runs in place, and once it is merged.
 */
worktree: string | null, branch: string | null,
/**
 * The branch that it began from, and lands on.
 */
baseBranch: string | null, baseCommit: string | null,
/**
 * The newest commit that Porthole made on its branch.
 */
commit: string | null, port: number | null,
/**
 * The address of its own dev server, while that runs.
 */
url: string | null, changed: ChangeCounts, steps: number,
/**
 * How many of its agent's todos are done, and how many there are.
 */
todos: [number, number] | null, usage: Usage,
/**
 * In US dollars, where the model's price is known.
 */
cost: number | null,
/**
 * The part of `steps`, `usage` and `cost` that chats which are now deleted spent.
 */
spentEarlier: Spending,
/**
 * The names of the proofs that it is held to, whatever becomes of its chat.
 */
proofs: Array<string>,
/**
 * When it last began to work.
 */
started: number | null,
/**
 * How long its finished runs took, without the time in the queue.
 */
worked: number,
/**
 * The letter of the attempt that this work began as.
 */
attemptLetter: string | null,
/**
 * What its agent is told when it next gets its turn.
 */
feedback: Prompt | null,
/**
 * The mode, preset and read-only agent that came with a prompt in its chat. They hold until
 * that prompt is answered.
 */
chatChoices: TurnOptions | null,
/**
 * The hash of the title, body and scope that its agent was last given.
 */
briefHash: string | null,
/**
 * What the last rehearsal found. Its agent is told at the next run.
 */
clashes: Array<Clash>,
/**
 * The check that refused its last merge. Its agent is told at the next run.
 */
mergeFailure: string | null,
/**
 * Its page before any work was done.
 */
before: PageLook | null, evidence: Evidence | null, pullRequest: string | null, };

/**
 * Paths and patterns, relative to the project. A folder stands for all that is in it.
 */
export type CardScope = {
/**
 * What it may edit. None means everything.
 */
files: Array<string>,
/**
 * What it reads first.
 */
context: Array<string>,
/**
 * What it may never edit, whatever `files` says.
 */
readOnly: Array<string>, };

export type CardStatus = { "type": "idle" } | { "type": "blocked" } | { "type": "queued" } | { "type": "setting_up" } | { "type": "working" } | { "type": "waiting" } | { "type": "checking" } | { "type": "review" } | { "type": "merging" } | { "type": "conflict", files: Array<string>, } | { "type": "failed", message: string, } | { "type": "over_budget" } | { "type": "attempts" } | { "type": "done" };

/**
 * One of the places that have a part in an element.
 */
export type ChainLink = { place: SourcePlace, role: LinkRole,
/**
 * How the line began when it was picked, by which it is found again after an edit.
 */
code?: string, };

export type ChangeConfig = { project: string, change: ConfigChange, };

export type ChangeCounts = { added: number, removed: number, files: number, };

export type ChangeKind = "added" | "modified" | "deleted";

export type ChangeScope = "turn" | "chat" | "uncommitted" | "branch";

export type ChangeSource = { "type": "commit", hash: string, author: string, } | { "type": "turn", session: SessionId, chat: string,
/**
 * The commit that holds the turn's work, once one does.
 */
commit: string | null, } | { "type": "uncommitted" };

export type ChangedFile = {
/**
 * Relative to the project, or absolute outside it.
 */
path: string, renamedFrom: string | null, kind: ChangeKind, comparison: Comparison,
/**
 * The lines added and removed, where they were counted.
 */
lines: [number, number] | null, isUntracked: boolean,
/**
 * By its name, it holds secrets.
 */
isSecret: boolean,
/**
 * Changes when the diff may have.
 */
version: string, };

export type ChangedRegion = { bounds: PageRect,
/**
 * Such as `span#total`.
 */
element: string, source: SourcePlace | null, };

/**
 * What one call, undo or redo did to files.
 */
export type Changes = { files: Array<FileChange>, skipped: Array<SkippedFile>, };

/**
 * One line of `porthole doctor`.
 */
export type Check = {
/**
 * `config`, `model`, `browser`, `sandbox`, `display`, `sound`, or `workspace` and its name.
 */
name: string, ok: boolean, detail: string, remedy: string | null, };

export type CheckState = "failed" | "pending" | "passed" | "skipped";

/**
 * A web view knows a chosen file's content and not its path.
 */
export type ChosenFile = { name: string, base64: string, };

/**
 * Cards that fail together, and pass when any one of them is left out.
 */
export type Clash = { cards: Array<number>, conflicts: Array<string>,
/**
 * The gates that failed.
 */
gates: Array<GateRun>,
/**
 * The proofs that did not pass.
 */
proofs: Array<ProofReport>, };

/**
 * Refused while a chat or a card is at work.
 */
export type CleanDisk = { part: DiskPart, };

/**
 * Stops its turns, cards, routines and jobs, and takes it off the recent ones.
 */
export type CloseProject = { path: string, };

export type CloseTerminal = { id: TerminalId, };

export type ColorScheme = "light" | "dark";

export type Column = { id: ColumnId, name: string, role: ColumnRole, };

export type ColumnId = string;

/**
 * What a column does to its cards, whatever its name.
 */
export type ColumnRole = "backlog" | "running" | "review" | "done";

export type CommandBrowser = {
/**
 * The project in which the sources of picks and console errors are looked for.
 */
project?: string | null,
/**
 * Puts the browser of its workspace in the panel first.
 */
session?: SessionId | null, command: BrowserCommand, };

/**
 * What the person does on a card's page outside the panel.
 */
export type CommandCardPage = { card: CardId, command: BrowserCommand, };

export type CommentAuthor = "person" | "agent" | "porthole";

export type CommentOnCard = { card: CardId, text: string, };

/**
 * The two versions of a file that a diff compares.
 */
export type Comparison = "turn" | "chat" | "unstaged" | "staged" | "conflict" | "branch";

export type ConfigAction = "create" | "update" | "delete";

export type ConfigChange = { kind: ConfigEntryKind, name: string, action: ConfigAction,
/**
 * Objects are merged key by key, a null removes its key, and all else is replaced.
 */
value: unknown, };

export type ConfigEntry = { name: string, description: string,
/**
 * "built in", "synced", or its file.
 */
source: string,
/**
 * The entry is in one of the project's files that Porthole writes.
 */
editable: boolean,
/**
 * The entry's fields. For a section, what the project's `porthole.json` says, if anything.
 */
value: unknown, };

export type ConfigEntryKind = "agent" | "skill" | "loop" | "section";

export type Confinement = "sandboxed" | "sandboxed_with_network" | "unsandboxed";

/**
 * Replays the code on which a proof failed, and the present code, on the same data.
 */
export type ConfirmFix = { project: string, name: string, };

/**
 * Tests a key or a base URL, and saves it only if it works. Where no default model is set,
 * the provider's first becomes it.
 */
export type ConnectProvider = {
/**
 * A known provider's id, or a new name for the server at `base_url`.
 */
id: string, key?: string | null, baseUrl?: string | null, account?: ProviderAccount | null, };

export type ConsoleEntry = { id: number, level: ConsoleLevel, text: string,
/**
 * How often it came in a row.
 */
count: number,
/**
 * Where it came from in the code that was served, the innermost call first.
 */
stack: Array<StackFrame>,
/**
 * The same place in the project, where that was looked up.
 */
source: SourcePlace | null, at: number, };

export type ConsoleLevel = "info" | "warning" | "error";

export type Content = { "type": "text", text: string, } | { "type": "image", image: Image, };

/**
 * Who is driving. The person's input reaches the page in every case.
 */
export type Control = { "type": "shared" } | { "type": "agent", doing: string, } | { "type": "person", reason: string | null, agentWaiting: boolean, };

/**
 * Opens a fresh copy of the example project.
 */
export type CopyExample = globalThis.Record<symbol, never>;

export type CssValue = { property: string, value: string, };

export type CssVariable = { name: string,
/**
 * Absent where the variable is not set.
 */
value: string | null,
/**
 * The selector of the rule that sets it.
 */
selector: string | null, source: SourcePlace | null, };

/**
 * Only one whose cards are all done, and never a project's last.
 */
export type DeleteBoard = { board: BoardId, };

/**
 * Refused while it has work that is not merged: discard that first.
 */
export type DeleteCard = { card: CardId, };

export type DeleteProof = { project: string, name: string, };

export type DeleteRoutine = { project: string, name: string, };

export type DeleteSession = { session: SessionId, };

/**
 * A value that the project has a name for.
 */
export type DesignToken = { name: string, origin: TokenOrigin, kind: TokenKind,
/**
 * As CSS that is valid at the element.
 */
value: string,
/**
 * The same without variables, and a length in pixels.
 */
resolved: string, };

/**
 * An agent has the mouse and the keyboard.
 */
export type DesktopHold = { session: SessionId,
/**
 * A sentence on what stops the agent from any program, which depends on the desktop.
 */
howToStop: string, };

/**
 * Names as [`VoiceDevices`] lists them. Without one, or when it is gone, the system's default.
 */
export type DeviceChoice = { microphone?: string | null, speaker?: string | null, };

export type DialogKind = "alert" | "confirm" | "prompt" | "beforeunload";

/**
 * An added line has only a new number, and a removed one only an old number.
 */
export type DiffLine = { old: number | null, new: number | null, text: string, };

export type DiffPlace = { path: string, line: number,
/**
 * The line was removed, so its number is that of the old file.
 */
removed: boolean, };

/**
 * Throws the card's worktree and branch away, or those of all its attempts, and puts it back
 * in the backlog. For an attempt, it drops that one.
 */
export type DiscardCardWork = { card: CardId, };

/**
 * Forgets a saved key, or signs out.
 */
export type DisconnectProvider = { id: string, };

export type DiskPart = "chats" | "outputs" | "checkpoints" | "worktrees" | "browser" | "downloads" | "examples" | "logs";

export type DiskUse = { part: DiskPart, folder: string, bytes: number,
/**
 * How many of the bytes a clean-up would delete.
 */
spareBytes: number, };

/**
 * Takes a blocker out of the inbox.
 */
export type DismissBlocker = { post: number, };

/**
 * What one undo or revert took out of the files.
 */
export type Displaced = {
/**
 * The `seq` of the undo's or the revert's event.
 */
seq: number, at: number, paths: Array<string>, };

export type Doctor = { project?: string | null, };

export type Download = { id: string, name: string,
/**
 * Where it lies once it is done.
 */
path: string | null, status: DownloadStatus, receivedBytes: number,
/**
 * Zero where the server did not say.
 */
totalBytes: number, };

export type DownloadStatus = "running" | "done" | "failed";

export type DraftPullRequest = { place: GitPlace, };

/**
 * What a card remembers of an attempt that was not kept.
 */
export type DroppedAttempt = { id: CardId, letter: string, choice: AttemptChoice, spent: Spending,
/**
 * The card has started afresh since, so this no longer counts against its budget.
 */
outdated: boolean, };

export type EditBoard = { board: BoardId, edit: BoardEdit, };

/**
 * What a call changes about its session.
 */
export type Effect = { "type": "seen", path: string, hash: string, } | { "type": "todos", todos: Array<Todo>, } | { "type": "tools_loaded", names: Array<string>, } | { "type": "instructed", text: string, } | { "type": "switched", model: ModelRef,
/**
 * The model's context window in tokens.
 */
context: number, lasting: boolean, } | { "type": "proof_saved", name: string, } | { "type": "mode_changed", mode: Mode, } | { "type": "workspace_changed" } | { "type": "settings_changed" } | { "type": "loop", run: LoopRun, } | { "type": "spent", usage: Usage, cost: number | null, };

/**
 * The conditions that all tabs of a context are under.
 */
export type Emulation = { network: NetworkCondition,
/**
 * With none, pages get the system's.
 */
scheme: ColorScheme | null, };

/**
 * Turns voice mode on, and is sent again when any of these changes.
 */
export type EnterVoice = {
/**
 * The project whose identifiers prime the recogniser.
 */
project: string,
/**
 * The session whose replies and asks are read out, and whose turn "stop" stops.
 */
session?: SessionId | null, devices: DeviceChoice, };

/**
 * What kind of thing went wrong. Callers branch on this, never on the message.
 */
export type ErrorCode = "bad_request" | "not_found" | "folder_gone" | "config" | "no_model" | "auth" | "unreachable" | "context_overflow" | "model" | "guest" | "limit" | "gate" | "busy" | "no_browser" | "browser" | "voice" | "desktop" | "files" | "workspace" | "storage" | "internal";

/**
 * One thing that happened in a session. The transcript and the model's context are folds over
 * these. A turn is named by the `seq` of its `TurnStarted`.
 */
export type Event = { "type": "turn_started", prompt: Prompt, agent: string, model: ModelRef, preset: Preset,
/**
 * The model's window in tokens.
 */
context: number,
/**
 * The variant that the user chose, if any.
 */
variant?: string | null, mode: Mode, } | { "type": "prompt_queued", prompt: Prompt,
/**
 * The mode that the prompt was sent in. It holds from the turn's next call.
 */
mode?: Mode, } | { "type": "prompt_withdrawn", queued: number, } | { "type": "prompts_delivered" } | { "type": "replied", reply: Reply,
/**
 * In US dollars, where the model's price is known.
 */
cost: number | null, } | { "type": "guest_prompted", session: GuestSession, } | { "type": "noticed", text: string, } | { "type": "rule_broken", rule: string, found: string, guidance: string, } | { "type": "pruned", kept: number,
/**
 * Where this is set, only images leave, and this many of the newest stay.
 */
keptImages?: number,
/**
 * The tokens of a request, as estimated.
 */
before: number, after: number, } | { "type": "compacted", kept: number,
/**
 * The byte budget for the user's messages and loaded instructions, which are kept word for
 * word.
 */
keepsakeBytes: number, summary: string, before: number, after: number,
/**
 * What the summary took to write.
 */
usage: Usage, cost: number | null, } | { "type": "asked", id: AskId, call: CallId, ask: Ask, } | { "type": "answered", id: AskId, answer: Answer, } | { "type": "call_nested", call: CallId, parent: CallId, tool: string, } | { "type": "subagent_started", call: CallId, session: SessionId, agent: string, color: string | null, } | { "type": "subagent_ended", call: CallId, usage: Usage, cost: number | null, steps?: number | null, } | { "type": "reported", text: string, } | { "type": "call_started", call: CallId, tool: string, label: Label, preview: View | null, } | { "type": "call_finished", call: CallId, result: CallResult, } | { "type": "gate_started", command: string,
/**
 * It is a `Stop` hook of Claude Code's, and not the gate itself.
 */
isHook?: boolean, } | { "type": "gate_finished", run: GateRun, changes: Changes, } | { "type": "proofs_started", names: Array<string>, } | { "type": "proofs_finished", reports: Array<ProofReport>, } | { "type": "turn_ended", outcome: Outcome, } | { "type": "side_effects_checked", found: Array<SideEffect>,
/**
 * The summaries of earlier ones that the turn took back.
 */
gone: Array<string>, } | { "type": "undone", turn: number, scope: UndoScope, changes: Changes, } | { "type": "redone", undo: number, changes: Changes, } | { "type": "file_reverted", path: string, changes: Changes, } | { "type": "late_changes_found", found: Array<LateChange>, } | { "type": "files_restored", changes: Changes, };

export type Evidence = {
/**
 * None in a folder with no git.
 */
commit: string | null,
/**
 * The card's gate at that time, empty for none. Evidence of 0.1.0 lacks it.
 */
configuredGate: string | null, outdated: Outdated | null, gate: GateRun | null, proofs: Array<ProofReport>,
/**
 * The page that was looked at. Without one, the pictures and the two lists say nothing.
 */
page: string | null,
/**
 * The page opened before the card's work, and failed to after it.
 */
isPageLost: boolean, before: Image | null, after: Image | null, regions: Array<ChangedRegion>,
/**
 * The errors that the page did not have before.
 */
consoleErrors: Array<string>, failedRequests: Array<string>, sideEffects: Array<SideEffect>,
/**
 * What could not be collected, and why.
 */
notes: Array<string>,
/**
 * The agent's final message: the one part that is a claim.
 */
summary: string, };

/**
 * Whole lines of a file, as the user saw them.
 */
export type Excerpt = { path: string, firstLine: number, lastLine: number, text: string,
/**
 * The file had edits that were not on disk.
 */
isUnsaved: boolean, };

export type Explain = { project: string, key: string, subject: string, choices: TurnOptions, };

/**
 * What the rules say about something, and why.
 */
export type Explanation = { action: Action,
/**
 * One for each part that was judged, the deciding one first.
 */
findings: Array<Finding>, };

export type ExportFormat = "markdown" | "json";

/**
 * Gives a Playwright test.
 */
export type ExportProof = { project: string, name: string, };

export type ExportSession = { session: SessionId, format: ExportFormat, };

/**
 * Gives the value of the environment variable that stands for a sign-in on another machine.
 */
export type ExportSignIn = { project: string, name: string, };

/**
 * An error as it crosses a transport or rests in a log. The message names the cause and the
 * next step.
 */
export type Failure = { code: ErrorCode, message: string, };

/**
 * One file's change, as the checkpoints keep it. An absent version is an absent file.
 */
export type FileChange = { path: string, before: FileVersion | null, after: FileVersion | null, author?: Author, };

export type FileContent = { "type": "text", text: string, format: TextFormat, } | { "type": "read_only", text: string, firstLine: number, reason: ReadOnlyReason, } | { "type": "picture", base64: string, mediaType: string, width: number, height: number, } | { "type": "binary", cause: string | null, } | { "type": "missing" };

/**
 * One file's change, ready to show.
 */
export type FileDiff = {
/**
 * The path relative to the project, or an absolute one outside it.
 */
path: string, kind: ChangeKind, added: number, removed: number, hunks: Array<Hunk>,
/**
 * Why some or all lines are not shown: "binary file", "3,000 more lines".
 */
omitted: string | null, };

/**
 * Names content in the shadow store.
 */
export type FileVersion = { hash: string,
/**
 * The Unix mode, with the bits that tell a link from a file.
 */
mode: number, };

/**
 * The paths that best match a few typed letters, in the workspace of `session`.
 */
export type FindFiles = { project: string, session?: SessionId | null, query: string, };

/**
 * Gives for each path the file that it names, from the current folder or else from the root.
 */
export type FindTerminalFiles = { id: TerminalId, paths: Array<string>, };

export type Finding = { key: string, subject: string, action: Action,
/**
 * A sentence that names the rule and its file, or the preset.
 */
reason: string, rule: Rule | null, };

export type Finish = "complete" | "length" | "stopped";

/**
 * Waits for the user to come back from the browser. Gives nothing if it was cancelled. Where
 * no default model is set, the plan's first becomes it.
 */
export type FinishSignIn = globalThis.Record<symbol, never>;

export type FolderEntries = { folders: Array<string>, files: Array<string>, isCutShort: boolean, };

/**
 * A folder and those in it, for choosing a project where there is no native picker.
 */
export type FolderListing = { path: string, parent: string | null, folders: Array<string>, };

export type ForgetAnswer = { project: string, remembered: Remembered, };

/**
 * Forgets a proof's sign-in, and the secrets that were entered for it.
 */
export type ForgetProofSecrets = { project: string, name: string, };

/**
 * Copies a session's conversation to a new one. The project's files stay as they are.
 */
export type ForkSession = { session: SessionId,
/**
 * The first turn to leave out.
 */
before?: number | null, };

/**
 * Describes one picture of the page. On the wire a frame is this header's length (four bytes,
 * big-endian), the header as JSON, and then the JPEG.
 */
export type FrameHeader = {
/**
 * Grows with each frame. Ask for the next one with it.
 */
number: number,
/**
 * The page's viewport in CSS pixels, by which clicks are mapped.
 */
width: number, height: number, };

export type GateProblem = { file: string, line: number | null, message: string, };

/**
 * One run of the gate: the command that has to pass before work counts as done.
 */
export type GateRun = { command: string,
/**
 * It is a `Stop` hook of Claude Code's, and not the gate itself.
 */
isHook?: boolean, passed: boolean,
/**
 * Such as "exit 1" or "timed out".
 */
ending: string, durationMs: number,
/**
 * The errors that could be parsed from the output.
 */
problems: Array<GateProblem>,
/**
 * The start and the end of the output.
 */
output: string, };

export type GetAppInfo = globalThis.Record<symbol, never>;

/**
 * Gives the bytes in base64.
 */
export type GetBlob = { blob: BlobId, };

export type GetCardDiff = { card: CardId, };

/**
 * The end of a failed check's log. Only GitHub Actions gives one.
 */
export type GetCheckLog = { place: GitPlace, url: string, };

export type GetDefaults = globalThis.Record<symbol, never>;

/**
 * Answered with nothing while no task runs.
 */
export type GetGitProgress = { place: GitPlace, };

/**
 * Answered with nothing outside a repository.
 */
export type GetGitState = { place: GitPlace, };

export type GetJobOutput = { project: string, session?: SessionId | null, job: JobId, from: number, };

export type GetOfflineModels = globalThis.Record<symbol, never>;

/**
 * The records from `first` to `last`, both included.
 */
export type GetPage = { session: SessionId, first: number, last: number, };

/**
 * Reads the project's settings anew. A project that was closed stays closed.
 */
export type GetProject = { path: string, };

/**
 * The pull request of the branch or the card, if there is one.
 */
export type GetPullRequest = { place: GitPlace, };

/**
 * With a pick's `url` and `selector`, it gives the recording as it was at that pick.
 */
export type GetRecording = { url?: string | null, selector?: string | null, };

export type GetRecords = { session: SessionId, };

export type GetReviewDiff = { place: GitPlace, file: ChangedFile, };

export type GetWorkingCopy = { project: string, session?: SessionId | null, };

export type GitBranch = {
/**
 * Such as `main`, or `origin/main`.
 */
name: string, isRemote: boolean, subject: string, };

/**
 * What git has begun, and has stopped in the middle of.
 */
export type GitOperation = "merge" | "rebase" | "cherry-pick" | "revert" | "am";

export type GitOutcome = { "type": "done", summary: string, } | { "type": "stopped" } | { "type": "refused", reason: GitRefusal, message: string, output: string, };

/**
 * The workspace of a session, or without one the project's own.
 */
export type GitPlace = { project: string, session?: SessionId | null,
/**
 * The branch to compare with, in place of the default.
 */
base?: string | null, };

export type GitProgress = { step: string,
/**
 * The end of what the step has printed.
 */
output: string, };

export type GitRefusal = "hook" | "behind" | "turn_running" | "other";

export type GitState = {
/**
 * Tells this checkout from the project's other ones, on any machine.
 */
checkout: string,
/**
 * None where `HEAD` is detached.
 */
branch: string | null,
/**
 * None before the first commit.
 */
head: string | null, upstream: string | null, ahead: number, behind: number, hasRemote: boolean,
/**
 * The branch that this one is compared with, unless the user chooses another.
 */
base: string | null, operation: GitOperation | null, staged: number,
/**
 * The part of `staged` that lies outside the project's folder.
 */
stagedElsewhere: number, unstaged: number, conflicts: number,
/**
 * The checkout is a card's or a chat's worktree, which stays on its branch.
 */
isWorktree: boolean, card: CardId | null, };

/**
 * Work that can take long. A checkout does one at a time.
 */
export type GitTask = { "type": "commit", message: string, } | { "type": "switch", branch: string, isRemote: boolean, } | { "type": "create_branch", name: string, } | { "type": "fetch" } | { "type": "pull" } | { "type": "push" } | { "type": "continue" } | { "type": "abort" } | { "type": "open_pull_request", title: string, body: string, base: string | null, isDraft: boolean, };

/**
 * A session that a guest keeps, with its own context.
 */
export type GuestSession = { guest: string, id: string,
/**
 * The chat that it belongs to. A fork has a copy of the log, and must not share it.
 */
chat: SessionId, folder: string, };

export type HistoryChange = { source: ChangeSource,
/**
 * A commit's subject, or the start of a turn's prompt.
 */
subject: string, };

export type HttpLogin = { username: string, password: string, };

export type Hunk = { lines: Array<DiffLine>, };

export type Image = { blob: BlobId, mediaType: string, };

export type Import = {
/**
 * Its key under `import` in the config.
 */
id: string, name: string, folder: string,
/**
 * What would be read, such as "2 skills".
 */
contents: Array<string>,
/**
 * What in it is not understood.
 */
warnings: Array<string>,
/**
 * Absent until the user has chosen.
 */
isUsed: boolean | null, };

/**
 * An open ask, as the inbox lists it.
 */
export type InboxItem = { id: AskId, ask: Ask,
/**
 * None for what a service, a job or a gate asks, which belongs to no tool call.
 */
session: SessionId | null,
/**
 * For such an ask, the card that it comes from.
 */
card: CardId | null, title: string, project: string, };

export type InsightKind = "blocker" | "decision" | "follow-up" | "progress";

/**
 * Reads an element of the page that the panel shows.
 */
export type InspectElement = { selector: string, properties: Array<string>,
/**
 * The tokens of the project's files, which come back resolved.
 */
declared: Array<DesignToken>,
/**
 * The targets of earlier proofs.
 */
known: Array<ProofTarget>, };

/**
 * An element as the code gives it, with no preview on the page.
 */
export type InspectedElement = {
/**
 * None where it has no text of its own to edit.
 */
text: string | null,
/**
 * The computed values of the properties that were asked for.
 */
values: { [key in string]: string },
/**
 * It names neither a class nor a text, so it outlasts any adjustment.
 */
selector: string,
/**
 * The ways in which a proof can name it, the most lasting first. None names a class.
 */
targets: Array<ProofTarget>, tokens: Array<DesignToken>,
/**
 * The page has light text on a dark ground.
 */
isDark: boolean,
/**
 * The indexes of the known targets that mean this element.
 */
matches: Array<number>, };

/**
 * Installs a guest's adapter from npm, into Porthole's data folder.
 */
export type InstallAdapter = { name: string, };

/**
 * A command that runs in the background, until it ends or its project closes.
 */
export type Job = { id: JobId, command: string, started: number, state: JobState, network: boolean,
/**
 * The first loopback URL that the job printed.
 */
url: string | null, };

export type JobId = string;

/**
 * A stretch of a job's output, without terminal escapes.
 */
export type JobOutput = { text: string,
/**
 * Pass this to get what comes after.
 */
next: number,
/**
 * Bytes before `text` that are no longer kept.
 */
dropped: number, };

export type JobState = { "type": "running" } | { "type": "exited", code: number, } | { "type": "killed" };

/**
 * The attempt becomes the card, under its own id. Returns when the others are removed.
 */
export type KeepAttempt = { attempt: CardId, };

/**
 * The fields of a DOM `KeyboardEvent`. A key that stands for a character also types it.
 */
export type KeyInput = { down: boolean, key: string, code: string, repeat: boolean, modifiers: Modifiers, };

export type KeySource = { "type": "none" } | { "type": "environment", variable: string, } | { "type": "config" } | { "type": "keyring" } | { "type": "file" } | { "type": "account", email: string | null, } | { "type": "cloud", name: string, };

export type KillJob = { project: string, session?: SessionId | null, job: JobId, };

/**
 * A tool call in plain words: "Reading" or "Read", then "src/cart.ts".
 */
export type Label = { doing: string, done: string, subject: string, };

export type Lane = { id: LaneId, name: string, };

export type LaneId = string;

/**
 * A change that no call's result holds: a job's, or that of a command that a crash cut off.
 */
export type LateChange = { id: string,
/**
 * When the change's command started, which identifies its turn.
 */
started: number, at: number, change: FileChange, };

export type Layer = "built_in" | "user" | "project";

export type LineComment = { place: DiffPlace, text: string, };

export type LineEnding = "lf" | "crlf" | "cr";

/**
 * The connection to another machine.
 */
export type Link = { location: string, state: LinkState, };

export type LinkRole = { "type": "source" } | { "type": "candidate" } | { "type": "wrapper", name: string, uses: number, } | { "type": "text" } | { "type": "usage", name: string, };

export type LinkState = { "type": "idle" } | { "type": "connecting" } | { "type": "connected" } | { "type": "reconnecting" } | { "type": "failed", message: string, };

/**
 * All boards and cards. A project gets its first board here.
 */
export type ListBoards = { project: string, };

/**
 * The most recently changed first.
 */
export type ListBranches = { place: GitPlace, };

export type ListChangedFiles = { place: GitPlace, scope: ChangeScope, };

/**
 * All that the session has changed and not taken back.
 */
export type ListChanges = { session: SessionId, };

export type ListConfigEntries = { project: string, kind: ConfigEntryKind, };

/**
 * Lists what undos and reverts displaced, the oldest first.
 */
export type ListDisplaced = { session: SessionId, };

/**
 * Lists ignored files too.
 */
export type ListFolder = { project: string, session?: SessionId | null, path: string, };

/**
 * Without a path, lists the home folder.
 */
export type ListFolders = { path?: string | null, };

/**
 * Lists the set-ups that hold anything.
 */
export type ListImports = globalThis.Record<symbol, never>;

/**
 * Lists the servers, and starts those that have not been started.
 */
export type ListMcpServers = { project: string, };

export type ListMissingAdapters = globalThis.Record<symbol, never>;

export type ListProjects = globalThis.Record<symbol, never>;

export type ListPromptCompletions = { project: string, };

export type ListProofs = { project: string, };

/**
 * Asks each provider that has a key, and each local server, for its models.
 */
export type ListProviders = { project?: string | null, };

export type ListRoutines = { project: string, };

export type ListRules = { project: string, };

export type ListScreenSources = globalThis.Record<symbol, never>;

export type ListSessions = { project: string, };

/**
 * The changes whose author is unknown, among those that this undo would cover.
 */
export type ListUncertainChanges = { session: SessionId, turn?: number | null, scope: UndoScope, };

export type ListVoiceDevices = globalThis.Record<symbol, never>;

/**
 * What a turn is doing between two events. It is never stored, and a slow subscriber may miss
 * some: the next `Replied` or `CallFinished` replaces it.
 */
export type Live = { "type": "text", delta: string, } | { "type": "reasoning", delta: string, } | { "type": "writing_call", tool: string, } | { "type": "summarising" } | { "type": "retrying", attempt: number, waitMs: number, reason: string, } | { "type": "output", call: CallId, delta: string, } | { "type": "gate_output", delta: string, } | { "type": "aborted", failure: Failure, };

/**
 * Where the session's next turn runs. `None` for this machine.
 */
export type LocateSession = { session: SessionId, };

export type Logpoint = { place: SourcePlace, code: string,
/**
 * How often the line was seen to run.
 */
count: number,
/**
 * The last few of those times.
 */
hits: Array<LogpointHit>,
/**
 * Why it could not be set.
 */
problem: string | null, };

export type LogpointHit = { step: number, values: Array<Variable>, };

/**
 * Where a session is in a loop. It holds the steps as they were at its start, so that no change to
 * the config can pull them from under it.
 */
export type LoopRun = { name: string,
/**
 * What the user asked for, which a reviewer is told.
 */
task: string, steps: Array<LoopStep>, current: number,
/**
 * How often each step was begun.
 */
visits: Array<number>, status: LoopStatus, };

export type LoopStatus = { "type": "running" } | { "type": "done" } | { "type": "left" } | { "type": "exhausted", message: string, };

export type LoopStep = { name: string,
/**
 * What to do in this step.
 */
prompt: string,
/**
 * The agent for this step, in place of the chat's.
 */
agent?: string | null,
/**
 * A skill that holds during this step.
 */
skill?: string | null,
/**
 * As provider/model.
 */
model?: ModelRef | null,
/**
 * A fresh reviewer has to pass the step.
 */
review: boolean, };

/**
 * Gives the text without the secrets of the terminal's workspace.
 */
export type MaskTerminalText = { id: TerminalId, text: string, };

export type McpServer = { name: string,
/**
 * The server's program, or its origin. What follows those can hold an API key.
 */
target: string, state: McpState, tools: Array<string>,
/**
 * The end of the server's stderr.
 */
log: string,
/**
 * The file that defines it, unless that is the user's own config.
 */
source: string | null, };

export type McpState = { "type": "off" } | { "type": "starting" } | { "type": "ready" } | { "type": "needs_sign_in" } | { "type": "failed", message: string, };

export type MeasureDisk = globalThis.Record<symbol, never>;

export type MergeCard = { card: CardId,
/**
 * Lands it even though its gate fails.
 */
overrideGate: boolean, };

export type MergeResult = { "type": "merged", commit: string | null, } | { "type": "no_changes" } | { "type": "conflict", files: Array<string>, } | { "type": "gate_failed", gate: GateRun, } | { "type": "unproved", proofs: Array<ProofReport>, };

/**
 * A guest whose own program is installed, and whose adapter is not.
 */
export type MissingAdapter = { name: string,
/**
 * Such as "Claude Code".
 */
title: string,
/**
 * The adapter's npm package.
 */
package: string, };

/**
 * A response that the agent has put in the place of a server's.
 */
export type MockInfo = { id: number,
/**
 * Such as `POST /api/cart → 500`.
 */
summary: string, };

/**
 * How much of the project a turn can reach.
 */
export type Mode = "chat" | "plan" | "edit";

export type ModelDownload = { name: string, received: number, total: number, };

/**
 * What a model can do.
 */
export type ModelInfo = { id: ModelRef,
/**
 * The context window, in tokens.
 */
context: number,
/**
 * The longest reply, in tokens.
 */
output: number, vision: boolean, price: Price | null,
/**
 * The variants that the config names. Every [`Effort`] is one too.
 */
variants: Array<string>, };

/**
 * `provider/model`. The model's own name may hold more slashes.
 */
export type ModelRef = string;

export type Modifiers = { alt: boolean, ctrl: boolean, meta: boolean, shift: boolean, };

export type MouseAction = "move" | "down" | "up";

/**
 * The fields of a DOM `MouseEvent`.
 */
export type MouseInput = { action: MouseAction, x: number, y: number,
/**
 * 0 is the left one, 1 the middle, 2 the right.
 */
button: number,
/**
 * The bits of those that are held.
 */
buttons: number,
/**
 * 2 in a double click.
 */
clicks: number, modifiers: Modifiers, };

/**
 * Into a running column it runs, and out of one it stops. The column may be another board's.
 */
export type MoveCard = { card: CardId, column: ColumnId, lane?: LaneId | null,
/**
 * Without one, it goes last.
 */
before?: CardId | null, };

/**
 * Carries the chats, cards, routines and settings that are kept for one folder over to another.
 */
export type MoveProject = { from: string, to: string, };

export type NamedItem = { name: string, description: string, };

/**
 * A workspace that a card can name.
 */
export type NamedWorkspace = { name: string,
/**
 * Such as "ssh buildbox". None for this machine.
 */
location: string | null, };

export type NetworkCondition = "online" | "slow" | "offline";

export type NetworkEntry = { id: number, method: string, url: string,
/**
 * Such as `document`, `script` or `fetch`.
 */
kind: string, status: number | null,
/**
 * Why it did not complete, such as `net::ERR_CONNECTION_REFUSED`.
 */
failure: string | null,
/**
 * Absent while it is under way.
 */
durationMs: number | null, bytes: number,
/**
 * The response is a mock of the agent's, and no server saw the request.
 */
mocked: boolean, };

/**
 * A few words at the end of a call's line: "1 console error", "exit 1".
 */
export type Note = { text: string, tone: Tone, };

export type OfflineModel = { name: string, bytes: number, downloaded: boolean, };

export type OfflineModels = {
/**
 * The best model that fits this machine's memory, if any does.
 */
suggested: OfflineModel | null,
/**
 * Why none can be run here, with the remedy.
 */
obstacle: string | null, download: ModelDownload | null, };

/**
 * How the code on which a proof failed does on the data with which the proof now passes.
 */
export type OldCodeResult = { "type": "due" } | { "type": "fails" } | { "type": "passes" } | { "type": "unknown", reason: string, };

/**
 * Starts the card's own dev server, and opens its page in the card's browser, which
 * `Topic::CardPage` follows. The panel stays as it is.
 */
export type OpenCardPage = { card: CardId, };

/**
 * Gives nothing where the file is still at the `known` version.
 */
export type OpenFile = { project: string, session?: SessionId | null,
/**
 * The id of the working copy that is meant. The request fails if the session has left it.
 */
copy: string, path: string, known?: string | null,
/**
 * Of a file that is too large to show whole, the part around this line is given.
 */
line?: number | null, };

/**
 * Starts the user's editor, on the machine that the engine runs on.
 */
export type OpenInEditor = { project: string,
/**
 * Relative to the project, or absolute. Without one, the project's folder is opened.
 */
path?: string | null, line?: number | null, };

/**
 * Reads the project's settings anew, and puts it first among the recent ones.
 */
export type OpenProject = { path: string, };

/**
 * Pushes the card's branch, and gives the pull request's URL.
 */
export type OpenPullRequest = { card: CardId, };

/**
 * Opens a shell in the session's workspace, or else in the project's.
 */
export type OpenTerminal = { project: string, session?: SessionId | null, size?: TerminalSize | null,
/**
 * The first of these that is a running shell in that workspace is given instead.
 */
reuse: Array<TerminalId>,
/**
 * Stays out of a worktree's network, where `sudo` does not work.
 */
machineNetwork: boolean, };

/**
 * Opens a page of the terminal's localhost in the browser panel.
 */
export type OpenTerminalUrl = { id: TerminalId, url: string, };

export type OpenedFile = {
/**
 * With symlinks resolved. It is absolute for a file outside the workspace.
 */
path: string, size: number,
/**
 * Changes when the content does. None where there is no such file.
 */
version: string | null, content: FileContent, };

export type OriginKind = "write" | "markup" | "throw";

export type Outcome = { "type": "done" } | { "type": "stopped" } | { "type": "interrupted" } | { "type": "failed", failure: Failure, };

/**
 * Why evidence no longer describes its card.
 */
export type Outdated = "ran_again" | "files_changed" | "gate_changed" | "conflict";

/**
 * A page as it was just after it had loaded.
 */
export type PageLook = { url: string, image: Image,
/**
 * Where it differs from an earlier look.
 */
regions: Array<ChangedRegion>, consoleErrors: Array<string>, failedRequests: Array<string>, };

/**
 * Something that a browser draws outside the page, so that the panel has to draw it.
 */
export type PagePrompt = { "type": "dialog", kind: DialogKind, message: string, defaultValue: string, } | { "type": "select", rect: PageRect, options: Array<SelectOption>, } | { "type": "suggestions", rect: PageRect, values: Array<string>, } | { "type": "files", multiple: boolean, } | { "type": "sign_in", origin: string, wasRefused: boolean, };

/**
 * In CSS pixels, from the top left of the page's viewport.
 */
export type PageRect = { x: number, y: number, width: number, height: number, };

export type Part = { "type": "text", text: string, } | { "type": "reasoning", text: string,
/**
 * A signature or encrypted state, in the protocol's own shape. Like the text, it goes
 * back only to the model that wrote it.
 */
seal: unknown, } | { "type": "call", call: ToolCall, };

/**
 * Takes the URL that the browser ended at, where that browser cannot reach this machine.
 */
export type PasteSignIn = { url: string, };

/**
 * The next pull goes on from where this one stopped.
 */
export type PausePull = globalThis.Record<symbol, never>;

/**
 * An element, or a region, that the person or the agent pointed at. A region is described by the
 * smallest element that holds it.
 */
export type Pick = { url: string, role: string, text: string,
/**
 * ` >>> ` steps into a shadow root or a frame.
 */
selector: string, html: string, bounds: PageRect,
/**
 * The line to edit: the first link of the chain, unless the user chose another.
 */
source: SourcePlace | null,
/**
 * The places that have a part in the element, the likeliest to be edited first.
 */
chain?: Array<ChainLink>,
/**
 * The components around it, innermost first.
 */
components: Array<PickedComponent>, styles: Array<CssValue>,
/**
 * The rules that decide some property of the element. Size, colour and spacing come first.
 */
rules: Array<WinningRule>,
/**
 * The CSS variables that those rules use, directly or through other variables.
 */
variables?: Array<CssVariable>,
/**
 * For a region, the elements inside it.
 */
region: Array<PickTarget> | null, picture: Image | null, };

/**
 * What the person does while picking. The panel draws the highlight, so the page is not touched.
 */
export type PickCommand = { "type": "hover", x: number, y: number, } | { "type": "parent" } | { "type": "child" } | { "type": "next_sibling" } | { "type": "previous_sibling" } | { "type": "take", ticket: string, } | { "type": "take_region", ticket: string, bounds: PageRect, } | { "type": "leave" };

/**
 * An element in brief: enough to highlight it and to name it.
 */
export type PickTarget = { bounds: PageRect,
/**
 * Such as `button.pay`.
 */
element: string, text: string, component: string | null, source: SourcePlace | null, chain?: Array<ChainLink>, };

export type PickUpdate = { "type": "highlighted", target: PickTarget | null, } | { "type": "taken", ticket: string, pick: Pick, };

export type PickedComponent = { name: string, usedAt: SourcePlace | null, };

/**
 * The ways in which an expectation can name the element that was picked.
 */
export type PickedTarget = {
/**
 * It does not depend on the element's own text, which a fix may change.
 */
target: ProofTarget,
/**
 * It fits no neighbour once the element is gone. An element among its twins has none.
 */
identity: ProofTarget | null,
/**
 * It fits the element and those of its kind, of which there are `count`.
 */
group: ProofTarget, count: number,
/**
 * A field's value. A password has none.
 */
value: string | null, checked: boolean | null, sight: Sight, };

/**
 * A post is stored as JSON, so this changes only in ways that keep old posts readable.
 */
export type Post = { id: number, project: string, channel: string,
/**
 * None for a plain message.
 */
kind: InsightKind | null,
/**
 * None for the user.
 */
author: PostAuthor | null, text: string, replyTo: number | null,
/**
 * A blocker that the user has neither answered nor dismissed. It is in the inbox.
 */
open: boolean, at: number, };

export type PostAuthor = { agent: string, session: SessionId, };

/**
 * How much runs unasked before any rule is read. Ordered from the strictest.
 */
export type Preset = "ask" | "auto-read" | "auto-edit" | "auto-all";

export type Preview = {
/**
 * The agent, or a pick, is looking at the real page.
 */
isPaused: boolean,
/**
 * An element that is not on the page is left out.
 */
shown: Array<PreviewedElement>, };

/**
 * Starts the card's own dev server, shows it in the panel, and gives the URL that other
 * programs reach it at.
 */
export type PreviewCard = { card: CardId, };

/**
 * Replaces the preview. The page takes it off by itself unless it is renewed within seconds.
 */
export type PreviewDesign = { edits: Array<PreviewEdit>, };

export type PreviewEdit = { id: string, selector: string,
/**
 * An element with another text has only taken this one's place, and is left alone.
 */
oldText: string | null, text: string | null, style: { [key in string]: string }, };

/**
 * Also says what is wrong with a schedule.
 */
export type PreviewSchedule = { schedule: string, };

export type PreviewedElement = { id: string, bounds: PageRect,
/**
 * What the browser computes for each adjusted property. One whose value it refuses is left out.
 */
values: { [key in string]: string }, };

/**
 * US dollars for a million tokens.
 */
export type Price = { input: number, output: number, cacheRead: number, cacheWrite: number, longPrompt: Surcharge | null, };

export type Project = { path: string, name: string, branch: string | null,
/**
 * Where the project's chats work, such as "ssh buildbox". `None` for this machine.
 */
location: string | null,
/**
 * The workspaces that the project's cards can name. Empty if there is only this machine.
 */
workspaces: Array<NamedWorkspace>, trust: Trust, agents: Array<AgentSummary>, loops: Array<NamedItem>,
/**
 * What a new chat starts with.
 */
agent: string, model: ModelRef | null, preset: Preset, services: Array<Service>,
/**
 * The setup commands that run before the services, if their output is missing.
 */
setup: Array<string>,
/**
 * The configured gate.
 */
gate: string | null,
/**
 * A gate that the project's own files suggest.
 */
suggestedGate: string | null,
/**
 * An error in a config file. No turn starts until it is fixed.
 */
broken: Failure | null, warnings: Array<string>, };

/**
 * What the user sends.
 */
export type Prompt = { text: string, attachments: Array<Attachment>, };

/**
 * What can follow a `/` or an `@` in a prompt, besides a file.
 */
export type PromptCompletions = { commands: Array<NamedItem>, subagents: Array<NamedItem>, };

export type Proof = { url: string, author: ProofAuthor, viewport?: ProofViewport,
/**
 * What the browser tells the page that the user prefers.
 */
colorScheme?: ColorScheme,
/**
 * The name of the sign-in that it starts from.
 */
signIn?: string,
/**
 * The command that puts the app's data back, before each replay.
 */
reset?: string, steps: Array<ProofStep>, };

export type ProofAction = "open" | "reload" | "back" | "forward" | "click" | "hover" | "drag" | "scroll" | "fill" | "type" | "select" | "press" | "upload" | "dialog" | "tab" | "resize" | "expect";

export type ProofAuthor = "person" | "agent";

export type ProofButton = "left" | "middle" | "right";

export type ProofChange = { "type": "edited", author: ProofAuthor, steps: Array<string>, } | { "type": "broken", message: string, } | { "type": "deleted" };

export type ProofEnding = "passed" | "failed" | "could_not_run";

/**
 * What the user has to give before a proof can run.
 */
export type ProofNeed = { "type": "secret", variable: string, } | { "type": "sign_in", name: string, } | { "type": "reset", command: string, };

/**
 * A proof as it was last accepted, and what replays have shown of exactly these steps.
 */
export type ProofReport = { name: string, author: ProofAuthor,
/**
 * In words. The first opens the page, so each of the others has its number in the file.
 */
steps: Array<string>,
/**
 * The replay with which it last began to fail. Without one, it was never seen to fail.
 */
before: ProofRun | null, last: ProofRun | null,
/**
 * What a command made of its file. It does not hold until the person accepts it.
 */
change?: ProofChange,
/**
 * None where the earlier failure stands by itself, or the code of that time is not known.
 */
oldCode?: OldCodeResult, };

export type ProofRun = { ending: ProofEnding,
/**
 * The step at which it ended, and what was there.
 */
message: string,
/**
 * One for each step that was tried.
 */
stills: Array<Still>,
/**
 * Where the page differs from the failing replay, at the step at which that one ended.
 */
regions: Array<ChangedRegion>, at: number, durationMs: number,
/**
 * The requests that wrote data, if the proof has neither a reset nor a unique value.
 */
writes?: Array<string>, need?: ProofNeed,
/**
 * The page called an API or had a session, so its result may depend on a server's data.
 */
usesServerData?: boolean, };

export type ProofStep = { action: ProofAction,
/**
 * To fill, type, select or expect. A secret is {env:PROOF_NAME}. {unique} is new in each run
 */
value?: string,
/**
 * For dialog, which follows the step that opens it. A prompt's text is the value
 */
accept?: boolean,
/**
 * To press, or to hold during a click
 */
key?: string, button?: ProofButton,
/**
 * Of clicks, or of expected matches
 */
count?: number,
/**
 * Where a drag ends
 */
to?: ProofTarget,
/**
 * Where a scroll ends: left and top, in pixels
 */
offset?: [number, number],
/**
 * To upload, from the project
 */
files?: Array<string>,
/**
 * From 1, in the order of opening
 */
tab?: number,
/**
 * For resize
 */
viewport?: ProofViewport,
/**
 * To open, or to expect, as /orders/*
 */
url?: string,
/**
 * All of the target's text
 */
text?: string, contains?: string, checked?: boolean, visible?: boolean, absent?: boolean,
/**
 * It does not appear even for a while, as a toast does
 */
never?: boolean,
/**
 * CSS properties and their computed values
 */
style?: { [key in string]: string },
/**
 * Expects one such as POST /api/items/*
 */
request?: string, status?: number, noConsoleErrors?: boolean, role?: string,
/**
 * With role, as in a snapshot
 */
name?: string,
/**
 * CSS, where role and name will not do
 */
selector?: string,
/**
 * CSS of a container, such as a row
 */
within?: string,
/**
 * A part of the container's text, or else of the target's
 */
hasText?: string,
/**
 * Fractions of the target's width and height
 */
position?: [number, number], };

export type ProofTarget = { role?: string,
/**
 * With role, as in a snapshot
 */
name?: string,
/**
 * CSS, where role and name will not do
 */
selector?: string,
/**
 * CSS of a container, such as a row
 */
within?: string,
/**
 * A part of the container's text, or else of the target's
 */
hasText?: string,
/**
 * Fractions of the target's width and height
 */
position?: [number, number], };

export type ProofViewport = { width: number, height: number, mobile?: boolean, };

/**
 * For what is staged, or for all that is uncommitted where nothing is.
 */
export type ProposeCommitMessage = { place: GitPlace, model?: ModelRef | null, };

export type ProposedMessage = { message: string,
/**
 * Why no model wrote it.
 */
withoutModel: string | null, };

/**
 * Replays a proof against the workspace of a session, such as a card's.
 */
export type ProveDesign = { project: string, session?: SessionId | null, name: string, };

/**
 * Gives a proof what it needs: a secret's `value`, the browser's sign-in, or consent.
 */
export type ProvideForProof = { project: string, name: string, need: ProofNeed, value?: string | null, };

/**
 * A place to get models from, and whether it works now.
 */
export type Provider = { id: string, name: string, baseUrl: string, local: boolean, key: KeySource, state: ProviderState, models: Array<ModelInfo>, };

/**
 * Which part of a provider's account to use. Each provider takes only some of these.
 */
export type ProviderAccount = {
/**
 * Azure's resource, by its name or its endpoint.
 */
resource?: string | null,
/**
 * Bedrock's region, or Vertex's location.
 */
region?: string | null,
/**
 * A profile of the AWS CLI.
 */
profile?: string | null,
/**
 * A Google Cloud project.
 */
project?: string | null,
/**
 * Anthropic's workspace, for a key that is linked to a person.
 */
workspace?: string | null, };

export type ProviderState = { "type": "ready" } | { "type": "not_set_up" } | { "type": "failed", message: string, };

/**
 * Returns when the model is there, or with none when the download was paused. Where no
 * default model is set, it becomes that.
 */
export type PullModel = {
/**
 * Without one, the suggested model.
 */
name?: string | null, };

export type PullRequestCheck = { name: string, state: CheckState, url: string | null, description: string, };

export type PullRequestComment = { author: string, body: string,
/**
 * Relative to the project, for a comment on a file.
 */
path: string | null,
/**
 * None where that line has changed since.
 */
line: number | null, };

export type PullRequestDraft = { title: string, body: string, base: string,
/**
 * Markdown that is added below the body.
 */
evidence: string, };

export type PullRequestStatus = { number: number, url: string, title: string,
/**
 * Such as "open", "draft", "approved" or "merged".
 */
state: string,
/**
 * The commit that the checks are about.
 */
head: string, checks: Array<PullRequestCheck>, comments: Array<PullRequestComment>, };

export type PutImage = { base64: string, };

export type Question = { question: string, options: Array<QuestionOption>,
/**
 * Allow several options at once.
 */
multiple: boolean, };

export type QuestionOption = { label: string, description: string | null, };

export type ReadOnlyReason = "large" | "partial" | "long_lines" | "unknown_encoding" | "pdf";

/**
 * Gives its file's text.
 */
export type ReadProof = { project: string, name: string, };

/**
 * The text of a file in the project.
 */
export type ReadSource = { project: string, path: string, };

export type RecentProject = { path: string, name: string, opened: number, exists: boolean,
/**
 * The path that its folder had before it was moved.
 */
movedFrom: string | null, };

/**
 * An event with its place in the log.
 */
export type Record = { seq: number, at: number, event: Event, };

/**
 * What was done in the panel's tab since an address was last opened there.
 */
export type Recording = { proof: Proof,
/**
 * For each of its steps.
 */
words: Array<string>,
/**
 * For each of its steps.
 */
sights: Array<Sight | null>,
/**
 * The requests that the steps sent, such as `POST /api/items`.
 */
requests: Array<string>,
/**
 * Those of them that wrote data.
 */
writes: Array<string>,
/**
 * The entered texts that those requests carried.
 */
savedValues: Array<string>,
/**
 * The site has cookies or storage, which a replay lacks unless it starts from a sign-in.
 */
hasState: boolean,
/**
 * The steps seem to have begun after a sign-in.
 */
isSignedIn: boolean, picked: PickedTarget | null, };

/**
 * Reverses the newest undo. A new turn ends the chance.
 */
export type Redo = { session: SessionId, };

export type Rehearsal = { cards: Array<RehearsedCard>, clashes: Array<Clash>,
/**
 * All of the project's proofs, replayed on as many cards as could be merged.
 */
proofs: Array<ProofReport>,
/**
 * The names of the proofs that fail on the target branch too, for which no card is blamed.
 */
failing_before: Array<string>, };

export type RehearsalVerdict = "cleared" | "unchecked" | "clashes";

export type Rehearse = { project: string,
/**
 * Without one, the cards of every board.
 */
board?: BoardId | null, };

export type RehearsedCard = { number: number, title: string, verdict: RehearsalVerdict,
/**
 * The files in conflict, in the clashes that it is part of.
 */
conflicts: Array<string>,
/**
 * The run of its gate: in its first clash, or else with the cleared cards.
 */
gate: GateRun | null, };

/**
 * An "Always" answer, kept for one project.
 */
export type Remembered = { key: string, pattern: string, };

/**
 * Removes a server from the user's config.
 */
export type RemoveMcpServer = { name: string, };

export type RenameSession = { session: SessionId, title: string, };

/**
 * What a model said in one step.
 */
export type Reply = { model: ModelRef, parts: Array<Part>, finish: Finish, usage: Usage, };

/**
 * A reply to an agent also goes to its session, as a prompt.
 */
export type ReplyToPost = { post: number, text: string, };

/**
 * Cookies, authorisation and passwords are hidden in it, and its bodies are bounded.
 */
export type RequestDetail = { entry: NetworkEntry, requestHeaders: Array<[string, string]>, requestBody: string | null, responseHeaders: Array<[string, string]>,
/**
 * For a WebSocket or an event stream, its newest messages.
 */
responseBody: string | null, };

export type ResizeTerminal = { id: TerminalId, size: TerminalSize, };

/**
 * Hands a conflict to the card's agent.
 */
export type ResolveCardConflict = { card: CardId, };

/**
 * For each name, the path of the file that it means, if there is one. A name may be the end of
 * a path, where only one file's path ends so.
 */
export type ResolveFiles = { project: string, session?: SessionId | null, names: Array<string>, };

export type RestartMcpServer = { project: string, name: string, };

/**
 * Confirms them as well, and starts this one anew.
 */
export type RestartService = { project: string, session?: SessionId | null, name: string, };

/**
 * Brings back what an undo or a revert displaced, at any later time.
 */
export type RestoreDisplaced = { session: SessionId, seq: number,
/**
 * Without any, all of its files.
 */
paths: Array<string>, };

/**
 * Writes the accepted version over what a command made of its file.
 */
export type RestoreProof = { project: string, name: string, };

/**
 * Answered with what it did to files, for [`UndoRevert`].
 */
export type RevertChange = { place: GitPlace, file: ChangedFile, hunk?: string | null, };

export type RevertFile = { session: SessionId,
/**
 * The path as its `FileDiff` gives it.
 */
path: string, };

/**
 * Takes the hunks that the last bisect of this proof found out of the project's files.
 */
export type RevertHunks = { project: string, name: string, };

/**
 * What taking the hunks out of the present files does.
 */
export type RevertOutcome = "passes" | "does_not_pass" | "conflicts";

export type ReviewDiff = { diff: FileDiff,
/**
 * An id for each of the first hunks. One without can only be handled with its whole file.
 */
hunkIds: Array<string>,
/**
 * What changed besides the lines, such as the mode.
 */
notes: Array<string>, };

export type RewriteProof = { project: string, name: string, text: string,
/**
 * The text that was edited. If the file has another by now, nothing is written.
 */
original?: string | null, };

/**
 * A routine is stored as JSON, so this changes only in ways that keep old routines readable.
 */
export type Routine = {
/**
 * Unique in its project, whatever the letter case.
 */
name: string,
/**
 * Five cron fields, in the user's time zone.
 */
schedule: string, prompt: string,
/**
 * The routine's agent, model, loop and budget.
 */
choices: TurnOptions,
/**
 * Each run is a new card, with a worktree and a review. Otherwise it is a new chat.
 */
asCard: boolean, paused: boolean, };

export type RoutineRun = { at: number,
/**
 * The user started the run, and not the schedule.
 */
byHand: boolean, session: SessionId | null, card: number | null,
/**
 * The status of that card now, unless it was deleted.
 */
cardStatus: CardStatus | null,
/**
 * Why the run did not start.
 */
fault: string | null,
/**
 * How the newest turn of its session ended.
 */
outcome: Outcome | null, };

export type RoutineSummary = { routine: Routine, timetable: Timetable,
/**
 * The newest first.
 */
history: Array<RoutineRun>, };

export type Rule = {
/**
 * A permission's name, or a wildcard over tool names.
 */
key: string, pattern: string, action: Action, source: RuleSource, };

/**
 * The rules that hold in a project, weakest first.
 */
export type RuleBook = { preset: Preset, rules: Array<Rule>, remembered: Array<Remembered>, userFile: string, };

/**
 * Where a rule was written.
 */
export type RuleSource = { layer: Layer,
/**
 * Absent for the rules of a built-in agent.
 */
file: string | null, line: number | null,
/**
 * The agent that the rule applies to, if not to all.
 */
agent: string | null,
/**
 * The rule comes from an untrusted project, so it counts only where it is stricter.
 */
tightenOnly: boolean, };

/**
 * Starts a card, or lets one go on. Returns once it is queued or blocked.
 */
export type RunCard = { card: CardId, };

export type RunGitTask = { place: GitPlace, task: GitTask,
/**
 * The user agreed to change the files under a running turn.
 */
confirmed: boolean, };

export type RunProof = { project: string, name: string,
/**
 * Takes the place of the proof's own origin.
 */
base?: string | null, };

/**
 * Returns once it has started.
 */
export type RunRoutine = { project: string, name: string, };

export type SaveFile = { project: string, session?: SessionId | null,
/**
 * The id of the working copy that is meant. The request fails if the session has left it.
 */
copy: string, path: string, text: string,
/**
 * The version that the text replaces. None for a new file.
 */
version?: string | null,
/**
 * The text of that version, from which a merge starts.
 */
base?: string | null,
/**
 * For a file that is not on disk. One that is keeps its own.
 */
format?: TextFormat | null, };

export type SaveOutcome = { "type": "saved", version: string, } | { "type": "conflict",
/**
 * The version on disk. None where the file was deleted.
 */
version: string | null,
/**
 * From the file on disk to the text that was to be saved.
 */
diff: FileDiff,
/**
 * The text with both changes, where they touch different lines.
 */
merged: string | null, };

export type SaveRoutine = { project: string,
/**
 * The name of the routine to change. Without it, the routine has to be new.
 */
replaces?: string | null, routine: Routine, };

/**
 * Writes an export to the downloads folder, and gives its path.
 */
export type SaveSession = { session: SessionId, format: ExportFormat, };

/**
 * Returns when the text has been spoken, or written to the WAV file `out`.
 */
export type Say = { project?: string | null, text: string, out?: string | null, };

export type ScreenSource = { "type": "monitor", number: number, } | { "type": "window", title: string, };

export type ScreenSources = { monitors: number,
/**
 * The windows' titles.
 */
windows: Array<string>, };

/**
 * The cards whose number, title, body, labels and comments together hold every word.
 */
export type SearchCards = { project: string, query: string, };

/**
 * Finds the sessions whose title, prompts and replies together hold every word.
 */
export type SearchSessions = { project: string, query: string, };

/**
 * Searches the files that are not ignored for plain text. Case counts only where the query has
 * a capital.
 */
export type SearchText = { project: string, session?: SessionId | null, query: string, };

export type SelectOption = { label: string,
/**
 * The label of its `<optgroup>`.
 */
group: string | null, selected: boolean, disabled: boolean, hidden: boolean, };

/**
 * Keeps the remarks as comments, and runs the card again with them.
 */
export type SendCardBack = { card: CardId, text: string, lines: Array<LineComment>, };

export type SendPost = { project: string, channel: string, text: string, };

/**
 * Starts a turn, or steers the one that runs. When it fails, nothing was stored.
 */
export type SendPrompt = { project: string,
/**
 * Without one, a session is begun.
 */
session?: SessionId | null, prompt: Prompt,
/**
 * Paths to attach, relative to the project or absolute.
 */
files: Array<string>, choices: TurnOptions, };

/**
 * A server or a worker of the project's app, from the config or detected.
 */
export type Service = { name: string,
/**
 * The command as it is run from the project's root.
 */
command: string, port: number | null,
/**
 * The service has the app's front page.
 */
isFront: boolean, };

export type ServiceState = { "type": "stopped" } | { "type": "setting_up" } | { "type": "starting" } | { "type": "running", url: string | null, } | { "type": "external", url: string, } | { "type": "failed", message: string, };

export type ServiceStatus = { name: string, state: ServiceState,
/**
 * The service's newest job, which has its log.
 */
job: JobId | null,
/**
 * Every job that ran the service.
 */
runs: Array<JobId>, };

export type SessionId = string;

export type SessionMatch = { session: SessionSummary,
/**
 * The text around the first word.
 */
excerpt: string, };

export type SessionSummary = { id: SessionId, project: string, title: string, created: number, updated: number, activity: Activity,
/**
 * The session's replies are played from a file, and it takes no prompts after that.
 */
tour: boolean, };

/**
 * Writes what is given to the user's config.
 */
export type SetDefaults = { model?: ModelRef | null, preset?: Preset | null, tray?: boolean | null, };

export type SetImport = { id: string, isUsed: boolean, };

/**
 * Writes a model's context window and vision to the user's config. With neither given, both
 * are removed.
 */
export type SetModelAbilities = { model: ModelRef, context?: number | null, vision?: boolean | null, };

/**
 * Puts a rule last under its key in the user's config; without an action, removes it.
 */
export type SetRule = { key: string, pattern: string, action?: Action | null, };

export type ShellStatus = {
/**
 * The shell's name, such as "zsh".
 */
shell: string,
/**
 * The program that runs in the foreground. None at the shell's prompt.
 */
program: string | null,
/**
 * The current folder, where the system tells it.
 */
folder: string | null,
/**
 * The shell is in its worktree's network namespace, and not in the machine's.
 */
hasPrivateNetwork: boolean, };

export type SideEffect = {
/**
 * Such as `The color of button "Save" changed`.
 */
summary: string,
/**
 * The value on either side. It is empty where there was nothing.
 */
before: string, after: string,
/**
 * The path of the page that was opened.
 */
page: string,
/**
 * The steps on that page that lead to it, in words.
 */
steps: Array<string>,
/**
 * How many other elements changed in the same way.
 */
others: number, beforeStill: Still, afterStill: Still,
/**
 * The hunk that fits it best, or a few where none stands out. Each file holds one.
 */
hunks: Array<FileDiff>, };

/**
 * What a page showed at a step, for comparing a replay with what the user saw.
 */
export type Sight = { url: string,
/**
 * At an action, the page's headings and alerts. At an expectation, what its target shows.
 */
text: string, };

/**
 * Gives the URL at which the user signs in. The server connects once they have.
 */
export type SignInToMcpServer = { project: string, name: string, };

/**
 * A file that a checkpoint does not hold, or that an undo left as it is.
 */
export type SkippedFile = { path: string, reason: string, };

/**
 * A place in the project's source.
 */
export type SourcePlace = {
/**
 * Relative to the project.
 */
path: string,
/**
 * From 1. Absent where only the file is known.
 */
line: number | null, };

export type Spending = { steps: number, usage: Usage, cost: number | null, };

/**
 * The words of an utterance, joined by spaces, are its text.
 */
export type SpokenWord = {
/**
 * The word with its punctuation.
 */
text: string,
/**
 * When the word began, on the wall clock, so that a pick can be placed among the words.
 */
at: number, };

export type StackFrame = { function: string, url: string,
/**
 * From 1.
 */
line: number,
/**
 * From 1.
 */
column: number, };

/**
 * Stages these files, or only one hunk of a single file. It also marks conflicts as resolved.
 */
export type StageChanges = { place: GitPlace, paths: Array<string>, hunk?: string | null, };

/**
 * Runs a card that has no work yet two to four times, from one commit.
 */
export type StartAttempts = { card: CardId, attempts: Array<AttemptChoice>, };

/**
 * Confirms the project's services and their setup, starts those that do not run, and opens
 * the front page in the browser. It fails with those that did not start.
 */
export type StartDevServer = { project: string, session?: SessionId | null, };

/**
 * Gives the URL at which the user signs in with ChatGPT. It ends an earlier attempt.
 */
export type StartSignIn = {
/**
 * Registers anew, since a registration belongs to one account and workspace.
 */
otherAccount?: boolean | null, };

/**
 * Copies the example and starts a turn on it whose replies are played from a file.
 */
export type StartTour = globalThis.Record<symbol, never>;

/**
 * The page at a step: as an action finds it, or as an expectation leaves it.
 */
export type Still = { image: Image | null, target: PageRect | null, sight?: Sight, };

/**
 * Returns when the project's bisect has ended and its worktree is gone.
 */
export type StopBisect = { project: string, };

/**
 * Returns when it has stopped. Its work is kept.
 */
export type StopCard = { card: CardId, };

export type StopGitTask = { place: GitPlace, };

/**
 * Ends the user's replays, traces and checks of a proof. Without a name, those of steps that
 * are in no file.
 */
export type StopProof = { project: string, name?: string | null, };

/**
 * Returns when the turn has ended.
 */
export type StopTurn = { session: SessionId, };

/**
 * The factors on all of a request's prices, where its prompt has more than `above` tokens.
 */
export type Surcharge = { above: number, input: number, output: number, };

export type SyncWorkspace = globalThis.Record<symbol, never>;

/**
 * What was cached of a ToothFairyAI workspace.
 */
export type Synced = { tools: number, agents: number, skills: number, };

export type Tab = { id: TabId, url: string, title: string, loading: boolean, canGoBack: boolean, canGoForward: boolean,
/**
 * Why the page is not there (a closed port, a bad certificate, a crash), and what to do.
 */
error: string | null, };

export type TabId = string;

export type TakeBackdrop = {
/**
 * The part of the viewport that was drawn on.
 */
bounds: PageRect, };

/**
 * Takes a screenshot for the user to attach.
 */
export type TakeScreenshot = { source: ScreenSource, };

export type TerminalId = string;

export type TerminalOutput = { base64: string,
/**
 * How many bytes the terminal has printed up to the end of these.
 */
end: number,
/**
 * Set where the viewer has to clear its screen first, and draw at this size.
 */
restart: TerminalSize | null,
/**
 * A viewer has had these bytes before, so the queries in them have been answered.
 */
isReplay: boolean, };

export type TerminalSize = { columns: number, rows: number, };

export type TerminalState = { "type": "running" } | { "type": "exited", code: number, } | { "type": "lost" };

export type TerminalTab = { id: TerminalId,
/**
 * The chat whose worktree it is in. None in the project's own workspace.
 */
session: SessionId | null,
/**
 * Its card, worktree or machine. None in the project's folder on this machine.
 */
place: string | null, status: ShellStatus,
/**
 * The command that an agent handed over, which runs in place of a shell.
 */
handedOver: string | null, state: TerminalState, };

export type TextEncoding = "utf8" | "utf8_bom" | "utf16_le" | "utf16_be";

export type TextFormat = { encoding: TextEncoding,
/**
 * That of the first line.
 */
lineEnding: LineEnding, };

export type TextMatch = { path: string, line: number, text: string, };

export type TextMatches = { matches: Array<TextMatch>, isCutShort: boolean, };

/**
 * Holds the running turn, if there is one, to this preset where that is stricter than its own.
 */
export type TightenPreset = { session: SessionId, preset: Preset, };

export type Timetable = {
/**
 * The schedule in words.
 */
description: string, next: Array<number>, };

export type Todo = { id: string, content: string, status: TodoStatus,
/**
 * Ids of the todos that come first.
 */
blockedBy: Array<string>, };

export type TodoStatus = "pending" | "in_progress" | "completed" | "cancelled";

export type TokenKind = "color" | "font_family" | "font_size" | "font_weight" | "line_height" | "spacing" | "radius";

export type TokenOrigin = "variable" | "tailwind" | "class" | "font";

export type Tone = "plain" | "good" | "bad";

export type ToolCall = { id: CallId, name: string,
/**
 * The arguments as the model wrote them, valid JSON or not.
 */
arguments: string,
/**
 * The provider's `extra_content`, which goes back only to the model that wrote it.
 */
extra: unknown, };

/**
 * What a subscription follows. Each begins with the present state.
 */
export type Topic = { "type": "inbox" } | { "type": "project", path: string, } | { "type": "jobs", session: SessionId, } | { "type": "session", id: SessionId, } | { "type": "session_end", id: SessionId, } | { "type": "board", project: string, } | { "type": "channels", project: string, } | { "type": "routines", project: string, } | { "type": "bisect", project: string, } | { "type": "terminals", project: string, } | { "type": "terminal", id: TerminalId, viewer: string, } | { "type": "browser" } | { "type": "card_page", card: CardId, } | { "type": "voice" } | { "type": "desktop" };

/**
 * Where the value at a proof's expectation came from.
 */
export type Trace = { run: ProofRun,
/**
 * What the expectation's target shows. None where there is no such element.
 */
text: string | null,
/**
 * The step in which that text last changed, or else the last action, in words.
 */
step: string, origin: TraceOrigin | null,
/**
 * The project's functions that ran, the likeliest cause first.
 */
functions: Array<TracedFunction>,
/**
 * How many more ran.
 */
moreFunctions: number, responses: Array<TracedResponse>, logpoints: Array<Logpoint>,
/**
 * What the trace could not see, and why.
 */
notes: Array<string>, };

/**
 * The project's line that produced the value.
 */
export type TraceOrigin = { kind: OriginKind, place: SourcePlace, function: string | null, code: string, values: Array<Variable>,
/**
 * How often the line was seen to run. The values are of the run that fits the text best.
 */
hits: number, };

export type TraceProof = { project: string, name: string,
/**
 * Each is a file and a line, as in `src/cart.ts:12`.
 */
logpoints: Array<string>, };

/**
 * Traces steps that are in no file, such as those that led to a pick.
 */
export type TraceSteps = { project: string, proof: Proof, logpoints: Array<string>, };

export type TracedFunction = { name: string, place: SourcePlace, calls: number,
/**
 * The result of the call that fits the text best, if one was seen.
 */
returned: string | null,
/**
 * That call's arguments and local variables as it returned.
 */
values: Array<Variable>,
/**
 * The result is the value that the page shows.
 */
returnedTheValue: boolean, };

/**
 * A response that holds the value that the page shows.
 */
export type TracedResponse = { method: string, url: string, status: number,
/**
 * The place in a JSON body, such as `items[2].price`.
 */
path: string | null, excerpt: string, };

/**
 * The words in a WAV file.
 */
export type Transcribe = { project?: string | null, file: string, };

export type Trust = { "type": "not_needed" } | { "type": "trusted", settings: Array<string>, } | { "type": "untrusted", settings: Array<string>, fingerprint: string, };

export type TrustProject = { path: string,
/**
 * The fingerprint of the settings that the user saw. Without one, trust is withdrawn.
 */
fingerprint?: string | null, };

/**
 * What the pickers or flags say for a turn. The config decides the rest.
 */
export type TurnOptions = { agent?: string | null, mode?: Mode | null,
/**
 * Starts that loop, unless the session is in it. An empty name leaves the one that it is in.
 */
loop?: string | null, model?: ModelRef | null,
/**
 * How hard the model thinks: an effort, or a name from its config.
 */
variant?: string | null, preset?: Preset | null,
/**
 * The command that has to pass before the turn is done. An empty one means none.
 */
gate?: string | null, maxSteps?: number | null,
/**
 * In US dollars.
 */
maxCost?: number | null, };

/**
 * Takes back a turn and those after it; without `turn`, the last one. It leaves the
 * changes whose author is unknown.
 */
export type Undo = { session: SessionId, turn?: number | null, scope: UndoScope, };

/**
 * An undo that also takes back the uncertain changes that the user chose.
 */
export type UndoChosen = { session: SessionId, turn?: number | null, scope: UndoScope,
/**
 * The paths as their `FileDiff`s give them.
 */
chosen: Array<string>, };

export type UndoRevert = { place: GitPlace, reverted: Array<FileChange>, };

export type UndoScope = "both" | "files" | "conversation";

export type UnstageChanges = { place: GitPlace, paths: Array<string>, hunk?: string | null, };

export type Update = { "type": "inbox", items: Array<InboxItem>, blockers: Array<Post>, } | { "type": "posts", posts: Array<Post>, } | { "type": "routines", routines: Array<RoutineSummary>, } | { "type": "bisect", trials: Array<BisectTrial>, } | { "type": "sessions", sessions: Array<SessionSummary>, } | { "type": "jobs", jobs: Array<Job>,
/**
 * A service that is not listed is stopped.
 */
services: Array<ServiceStatus>, } | { "type": "terminals", tabs: Array<TerminalTab>, } | { "type": "terminal_output", output: TerminalOutput, } | { "type": "links", links: Array<Link>, } | { "type": "records", records: Array<Record>, } | { "type": "live", live: Live, } | { "type": "board", update: BoardUpdate, } | { "type": "browser", update: BrowserUpdate, } | { "type": "frame", header: FrameHeader,
/**
 * In base64.
 */
jpeg: string, } | { "type": "voice", update: VoiceUpdate, } | { "type": "desktop", hold: DesktopHold | null, };

export type UpdateCard = { card: CardId, fields: CardFields, };

/**
 * The tokens of one request. The three kinds of input do not overlap.
 */
export type Usage = { input: number, cacheRead: number, cacheWrite: number, output: number, };

/**
 * What the user's own config gives a new chat, where a project says nothing.
 */
export type UserDefaults = { model: ModelRef | null, preset: Preset, };

export type Variable = { name: string, value: string, };

/**
 * How the UI shows a call's detail. A call with no view shows the text that the model got.
 */
export type View = { "type": "diff", files: Array<FileDiff>, } | { "type": "terminal", command: string, job: JobId | null, } | { "type": "image", image: Image, } | { "type": "code", language: string, code: string, } | { "type": "todos", todos: Array<Todo>, } | { "type": "proofs", reports: Array<ProofReport>, } | { "type": "trace", trace: Trace, };

export type Viewport = { width: number, height: number,
/**
 * Device pixels for each CSS pixel.
 */
scale: number,
/**
 * Pages get a mobile device's layout, touch input and user agent.
 */
mobile: boolean, };

/**
 * What the user does in voice mode. Each returns at once.
 */
export type VoiceAction = { "type": "listen", handsFree: boolean, } | { "type": "finish" } | { "type": "cancel" } | { "type": "hush" } | { "type": "leave" };

export type VoiceDevices = { microphones: Array<string>, speakers: Array<string>, };

export type VoiceDownload = { model: string,
/**
 * The bytes received so far.
 */
received: number, total: number, };

export type VoiceState = { on: boolean,
/**
 * The models are being downloaded or loaded. What is said meanwhile is heard afterwards.
 */
preparing: boolean, download: VoiceDownload | null,
/**
 * The microphone is open. Hands-free, it is deaf while Porthole speaks.
 */
listening: boolean, handsFree: boolean,
/**
 * The user has finished, and a `heard` is on its way.
 */
transcribing: boolean, speaking: boolean, };

export type VoiceUpdate = { "type": "state", state: VoiceState, } | { "type": "level", level: number, } | { "type": "hearing", words: Array<SpokenWord>, } | { "type": "heard", words: Array<SpokenWord>, } | { "type": "heard_stop" } | { "type": "failed", failure: Failure, };

export type WinningRule = { selector: string,
/**
 * Only those that no other rule overrides.
 */
declarations: Array<CssValue>, source: SourcePlace | null, };

/**
 * Takes back the prompt that was queued at this `seq`. It fails once the agent has read it.
 */
export type WithdrawPrompt = { session: SessionId, queued: number, };

/**
 * One copy of a project's files.
 */
export type WorkingCopy = {
/**
 * The same for all sessions that share the copy.
 */
id: string, root: string,
/**
 * Its machine, such as "ssh buildbox". None for this one.
 */
location: string | null, isWorktree: boolean,
/**
 * The card whose worktree it is.
 */
card: number | null, };

export type WriteToTerminal = { id: TerminalId, base64: string, };

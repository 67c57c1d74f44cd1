//! Dialogs, choosers, and what our script in the page reports.

use porthole_cdp::domains::dom::{BackendNodeId, ResolveNodeParams};
use porthole_cdp::domains::page::HandleJavaScriptDialogParams;
use porthole_cdp::domains::runtime::ExecutionContextId;
use porthole_cdp::{Frame, Session, injected};
use porthole_protocol::{
    BrowserUpdate, DialogKind, PagePrompt, PageRect, ProofAction, ProofStep, SelectOption,
};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use crate::browser::BrowserContext;
use crate::page::{Page, Suggestions, script};
use crate::proof::ReportedStep;
use crate::state::{Chooser, PasswordInput};
use crate::{address, interception, mentions_password};

const MAX_MESSAGE: usize = 2000;
const MAX_TITLE: usize = 200;

/// The messages of `scripts/watch.js`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Report {
    Title { title: String },
    Cursor { cursor: String },
    Password(PasswordInput),
    Step(Box<ReportedStep>),
    Select { rect: PageRect, options: Vec<SelectOption> },
    Suggestions { rect: PageRect, values: Vec<String> },
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct DialogOpening {
    r#type: Value,
    message: String,
    default_prompt: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct DialogClosed {
    result: bool,
    user_input: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct FileChooserOpened {
    frame_id: String,
    mode: String,
    backend_node_id: Option<BackendNodeId>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct BindingCalled {
    name: String,
    payload: String,
    execution_context_id: Option<ExecutionContextId>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct DragIntercepted {
    data: Value,
}

pub(super) fn dialog_opened(page: &Page, event: DialogOpening) {
    if page.read(|tab| tab.dismisses_until > Some(Instant::now())).unwrap_or(false) {
        page.session().send(HandleJavaScriptDialogParams::new(false));
        return;
    }
    let dialog = PagePrompt::Dialog {
        kind: DialogKind::deserialize(event.r#type).unwrap_or(DialogKind::Alert),
        message: page.secrets().clip(&event.message, MAX_MESSAGE),
        default_value: page.secrets().clip(&event.default_prompt, MAX_MESSAGE),
    };
    page.change(|tab, clock| {
        tab.dialog = Some(dialog);
        tab.dialog_opened = clock;
    });
}

pub(super) fn dialog_closed(context: &BrowserContext, page: &Page, event: DialogClosed) {
    let Some(PagePrompt::Dialog { kind, message, .. }) = page.take(|tab, _| tab.dialog.take())
    else {
        return;
    };
    let accept = event.result;
    let mut step = ProofStep { accept: Some(accept), ..ProofStep::of(ProofAction::Dialog) };
    match kind {
        // A replay leaves a page unless it is told to stay.
        DialogKind::BeforeUnload if accept => return,
        DialogKind::Alert => step.accept = Some(true),
        DialogKind::Prompt if accept && mentions_password(&message) => {
            let value = event.user_input;
            note_password(context, page, PasswordInput { value, ..PasswordInput::default() });
            step.set_variable(crate::proof::PASSWORD);
        }
        DialogKind::Prompt if accept => step.value = Some(event.user_input),
        _ => {}
    }
    page.record(step.into());
}

fn note_password(context: &BrowserContext, page: &Page, entered: PasswordInput) {
    context.store.update(|state| {
        if state.agent.typing && state.takeover.is_none() {
            return state.secrets.note_agents_password(entered.value);
        }
        let secrets = state.secrets.clone();
        if let Some(tab) = state.tab_mut(page.id()) {
            tab.holds_password = true;
            secrets.note_users_password(&address::origin(&tab.url()), entered);
        }
    });
}

pub(super) fn drag_intercepted(page: &Page, event: DragIntercepted) {
    page.change(|tab, _| tab.drag = Some(event.data));
}

pub(super) fn file_chooser_opened(page: &Page, event: FileChooserOpened) {
    let Some(backend_node) = event.backend_node_id else { return };
    let frame = event.frame_id;
    // A field that is in no document would be collected before it gets its files.
    if let Some(owner) = page.frame_tree().get(&frame) {
        let backend_node_id = Some(backend_node);
        owner.session.send(ResolveNodeParams { backend_node_id, ..ResolveNodeParams::default() });
    }
    let multiple = event.mode == "selectMultiple";
    page.change(|tab, _| tab.chooser = Some(Chooser::Files { frame, backend_node, multiple }));
}

pub(super) fn binding_called(context: &BrowserContext, session: &Session, event: BindingCalled) {
    if event.name == script::CONNECTION_BINDING {
        let world = event.execution_context_id;
        interception::on_connection_asked(context, session, world, &event.payload);
    } else if event.name == injected::BINDING
        && let Some(page) = super::page_of(context, session)
    {
        reported(context, &page, session, event);
    }
}

fn reported(context: &BrowserContext, page: &Page, session: &Session, event: BindingCalled) {
    let world = event.execution_context_id;
    let is_sender = |frame: &Frame| frame.session == *session && frame.known_world() == world;
    let sender = || page.frames().into_iter().find(is_sender);
    let Ok(report) = serde_json::from_str(&event.payload) else { return };
    match report {
        Report::Title { title } => {
            let title = page.secrets().clip(&title, MAX_TITLE);
            page.change(|tab, _| tab.title = title)
        }
        Report::Cursor { cursor } => context.emit(BrowserUpdate::Cursor { cursor }),
        Report::Password(entered) => note_password(context, page, entered),
        Report::Step(step) => page.record(*step),
        Report::Select { rect, options } => {
            if let Some(frame) = sender() {
                tokio::spawn(show_select(page.clone(), frame, rect, options));
            }
        }
        Report::Suggestions { rect, values } => {
            let is_users = page.read(|tab| tab.guard.is_none()).unwrap_or(false);
            let frame = sender().filter(|_| is_users && !values.is_empty());
            let shown = frame.as_ref().map(|it| Suggestions { frame: it.id.clone(), rect, values });
            page.change(|tab, _| tab.suggestions = shown);
            if let Some(frame) = frame.filter(|frame| !frame.is_main()) {
                tokio::spawn(place_suggestions(page.clone(), frame, rect));
            }
        }
    }
}

async fn place_suggestions(page: Page, frame: Frame, rect: PageRect) {
    let Ok((left, top)) = frame.offset().await else { return };
    page.change(|tab, _| {
        if let Some(suggestions) = tab.suggestions.as_mut().filter(|it| it.frame == frame.id) {
            suggestions.rect = PageRect { x: rect.x + left, y: rect.y + top, ..rect };
        }
    });
}

async fn show_select(page: Page, frame: Frame, rect: PageRect, options: Vec<SelectOption>) {
    let Ok((left, top)) = frame.offset().await else { return };
    let rect = PageRect { x: rect.x + left, y: rect.y + top, ..rect };
    let prompt = PagePrompt::Select { rect, options };
    page.change(|tab, _| tab.chooser = Some(Chooser::Select { frame: frame.id, prompt }));
}

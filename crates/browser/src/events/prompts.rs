//! Dialogs, choosers, and what our script in the page reports.

use porthole_protocol::{
    BrowserUpdate, DialogKind, PagePrompt, PageRect, ProofAction, ProofStep, SelectOption,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::browser::Browser;
use crate::cdp::{Event, Fields};
use crate::clip::clip;
use crate::page::{Frame, Page, script};
use crate::state::{Chooser, Entered};
use crate::{address, mentions_password};

const MAX_MESSAGE: usize = 2000;
const MAX_TITLE: usize = 200;

/// The messages of `scripts/watch.js`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Report {
    Title { title: String },
    Cursor { cursor: String },
    Password(Entered),
    Step { step: Box<ProofStep> },
    Select { rect: PageRect, options: Vec<SelectOption> },
}

pub(super) fn dialog_opened(page: &Page, params: &Value) {
    if page.read(|tab| tab.dismisses_until > Some(Instant::now())).unwrap_or(false) {
        page.session().send("Page.handleJavaScriptDialog", json!({ "accept": false }));
        return;
    }
    let dialog = PagePrompt::Dialog {
        kind: DialogKind::deserialize(&params["type"]).unwrap_or(DialogKind::Alert),
        message: clip(params.text("message"), MAX_MESSAGE),
        default_value: clip(params.text("defaultPrompt"), MAX_MESSAGE),
    };
    page.change(|tab, clock| {
        tab.dialog = Some(dialog);
        tab.dialog_opened = clock;
    });
}

pub(super) fn dialog_closed(browser: &Browser, page: &Page, params: &Value) {
    let Some(PagePrompt::Dialog { kind, message, .. }) = page.take(|tab, _| tab.dialog.take())
    else {
        return;
    };
    let accept = params["result"] == true;
    let mut step = ProofStep { accept: Some(accept), ..ProofStep::of(ProofAction::Dialog) };
    match kind {
        // A replay leaves a page unless it is told to stay.
        DialogKind::BeforeUnload if accept => return,
        DialogKind::Alert => step.accept = Some(true),
        DialogKind::Prompt if accept && mentions_password(&message) => {
            let value = params.text("userInput").to_owned();
            note_password(browser, page, Entered { value, ..Entered::default() });
            step.set_variable(crate::proof::PASSWORD);
        }
        DialogKind::Prompt if accept => step.value = Some(params.text("userInput").to_owned()),
        _ => {}
    }
    let url = page.url();
    page.change(|tab, _| tab.recorder.add(step, &url));
}

fn note_password(browser: &Browser, page: &Page, entered: Entered) {
    browser.store.update(|state| {
        if state.agent.typing && state.takeover.is_none() {
            return state.secrets.note_agents(entered.value);
        }
        let secrets = state.secrets.clone();
        if let Some(tab) = state.tab_mut(page.id()) {
            tab.holds_password = true;
            secrets.note_persons(&address::origin(tab.url()), entered);
        }
    });
}

pub(super) fn file_chooser_opened(page: &Page, params: &Value) {
    let Some(backend_node) = params["backendNodeId"].as_i64() else { return };
    let frame = params.text("frameId").to_owned();
    let multiple = params.text("mode") == "selectMultiple";
    page.change(|tab, _| tab.chooser = Some(Chooser::Files { frame, backend_node, multiple }));
}

pub(super) fn reported(browser: &Browser, page: &Page, Event { session, params, .. }: &Event) {
    if params.text("name") != script::BINDING {
        return;
    }
    let Ok(report) = serde_json::from_str(params.text("payload")) else { return };
    match report {
        Report::Title { title } => page.change(|tab, _| tab.title = clip(&title, MAX_TITLE)),
        Report::Cursor { cursor } => browser.emit(BrowserUpdate::Cursor { cursor }),
        Report::Password(entered) => note_password(browser, page, entered),
        Report::Step { step } => {
            let url = page.url();
            page.change(|tab, _| tab.recorder.add(*step, &url));
        }
        Report::Select { rect, options } => {
            let world = params["executionContextId"].as_i64();
            let is_sender =
                |frame: &Frame| frame.session == *session && frame.known_world() == world;
            if let Some(frame) = page.frames().into_iter().find(is_sender) {
                tokio::spawn(show_select(page.clone(), frame, rect, options));
            }
        }
    }
}

async fn show_select(page: Page, frame: Frame, rect: PageRect, options: Vec<SelectOption>) {
    let Ok((left, top)) = frame.offset().await else { return };
    let rect = PageRect { x: rect.x + left, y: rect.y + top, ..rect };
    let prompt = PagePrompt::Select { rect, options };
    page.change(|tab, _| tab.chooser = Some(Chooser::Select { frame: frame.id, prompt }));
}

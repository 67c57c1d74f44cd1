//! Times the hover label and a pick on a large React page, as the panel asks for them.
//!
//! It fails if a target is missed, or if a label or a pick names the wrong line.
#![allow(clippy::unwrap_used)]

mod app;
mod floor;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::BoxStream;
use porthole_browser::{Browser, Options};
use porthole_protocol::{BlobId, BrowserCommand, BrowserUpdate, Image, PickCommand, PickUpdate};
use porthole_tool::Pictures;
use porthole_workspace::{LocalOptions, LocalWorkspace, Workspace};
use tokio::time::{sleep, timeout};

use self::app::{App, Spot};

const PICK_TARGET: Duration = Duration::from_millis(200);
const HOVER_TARGET: Duration = Duration::from_millis(50);
const TIMEOUT: Duration = Duration::from_secs(600);

#[tokio::main]
async fn main() -> ExitCode {
    let scratch = tempfile::tempdir().unwrap();
    let scratch = scratch.path().canonicalize().unwrap();
    let app = App::start(scratch.join("project")).await;
    let spots = app::spots();
    let floor = floor::measure(&app.url, &spots, &scratch.join("floor")).await;
    println!("{} elements on the page, {} files in the project\n", floor.elements, app.files);

    let mut panel = Panel::open(&app, &scratch).await;
    let (mut hovers, mut picks, mut wrong) = (Vec::new(), Vec::new(), 0);
    for spot in &spots {
        let (hover, time) = panel.time(PickCommand::Hover { x: spot.x, y: spot.y }).await;
        hovers.push(time);
        let (pick, time) = panel.time(PickCommand::Take { ticket: String::new() }).await;
        picks.push(time);
        for update in [hover, pick].into_iter().filter(|update| !is_right(update, spot)) {
            wrong += 1;
            println!("Wanted {}, and got {}", spot.source, summary(&update));
        }
    }
    panel.browser.close().await;

    println!("{:<36}{:>10}{:>10}{:>10}{:>10}", "ms", "first", "median", "90th", "target");
    report("Floor: the element at a point", &floor.evaluations, None);
    report("Floor: that, and its screenshot", &floor.screenshots, None);
    let met = [
        report("Hover label", &hovers, Some(HOVER_TARGET)),
        report("Pick, with its screenshot", &picks, Some(PICK_TARGET)),
    ];
    println!("\n{wrong} of {} labels and picks were wrong", spots.len() * 2);
    if wrong == 0 && met == [true; 2] { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn is_right(update: &PickUpdate, spot: &Spot) -> bool {
    let source = match update {
        PickUpdate::Highlighted { target } => target.as_ref().and_then(|it| it.source.as_ref()),
        PickUpdate::Taken { pick, .. } => {
            let is_whole = pick.picture.is_some() && !pick.rules.is_empty();
            pick.source.as_ref().filter(|_| is_whole)
        }
    };
    source == Some(&spot.source)
}

fn summary(update: &PickUpdate) -> String {
    match update {
        PickUpdate::Highlighted { target: Some(target) } => format!("the label {target}"),
        PickUpdate::Highlighted { target: None } => "no label".to_owned(),
        PickUpdate::Taken { pick, .. } if pick.picture.is_none() => "no screenshot".to_owned(),
        PickUpdate::Taken { pick, .. } => format!("the pick {pick}"),
    }
}

/// Prints a row, and gives whether nine in ten of the times after the first meet the target.
fn report(name: &str, times: &[Duration], target: Option<Duration>) -> bool {
    let mut later = times[1..].to_vec();
    later.sort();
    let (median, ninetieth) = (later[later.len() / 2], later[(later.len() * 9).div_ceil(10) - 1]);
    let is_met = target.is_none_or(|target| ninetieth <= target);
    print!("{name:<36}");
    for time in [times[0], median, ninetieth].into_iter().chain(target) {
        print!("{:>10.1}", time.as_secs_f64() * 1000.0);
    }
    println!("{}", if is_met { "" } else { "  MISSED" });
    is_met
}

struct Panel {
    browser: Browser,
    project: Arc<dyn Workspace>,
    updates: BoxStream<'static, BrowserUpdate>,
}

impl Panel {
    async fn open(app: &App, scratch: &Path) -> Self {
        let project = LocalWorkspace::open(LocalOptions {
            root: app.folder.clone(),
            checkpoint_folder: scratch.join("checkpoints"),
            hidden: Vec::new(),
            extra_writable: Vec::new(),
            variables: Default::default(),
            sandbox: false,
        });
        let browser = Browser::new(Options {
            profile: scratch.join("profile"),
            downloads: scratch.join("downloads"),
            executable: None,
            pictures: Arc::new(Discard),
        });
        let mut panel =
            Self { updates: browser.updates(), browser, project: Arc::new(project.unwrap()) };
        let open = BrowserCommand::Open { url: app.url.clone() };
        panel.browser.command(open, Some(&panel.project)).await.unwrap();
        let is_drawn = |update| match update {
            BrowserUpdate::State { state } => {
                state.tabs.iter().any(|tab| tab.title == app::DRAWN_TITLE).then_some(())
            }
            _ => None,
        };
        next_where(&mut panel.updates, is_drawn).await;
        // A person takes at least this long to reach for the button.
        sleep(Duration::from_secs(1)).await;
        panel
    }

    async fn time(&mut self, command: PickCommand) -> (PickUpdate, Duration) {
        let start = Instant::now();
        let sending = self.browser.command(BrowserCommand::Pick { command }, Some(&self.project));
        let answer = |update| match update {
            BrowserUpdate::Pick { update } => Some((update, start.elapsed())),
            _ => None,
        };
        // The time ends when the panel has its answer. The command may have more to do.
        let answering = next_where(&mut self.updates, answer);
        let (sent, answered) = tokio::join!(sending, answering);
        sent.unwrap();
        answered
    }
}

async fn next_where<T>(
    updates: &mut BoxStream<'static, BrowserUpdate>,
    find: impl Fn(BrowserUpdate) -> Option<T>,
) -> T {
    let search = async {
        loop {
            if let Some(found) = find(updates.next().await.unwrap()) {
                return found;
            }
        }
    };
    timeout(TIMEOUT, search).await.expect("the browser sent no such update")
}

struct Discard;

#[async_trait]
impl Pictures for Discard {
    async fn keep(&self, _: Vec<u8>, media_type: &str) -> porthole_tool::Result<Image> {
        Ok(Image { blob: BlobId::new("discarded"), media_type: media_type.into() })
    }
}

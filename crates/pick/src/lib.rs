//! Pick: from a spot on the page to the element there, and on to the lines that wrote and style it.

mod css;
mod describe;
mod error;
mod index;
mod inspector;
mod markup;
mod scripts;
mod search;
mod selection;
mod source;
mod words;

pub use error::PickError;
use error::Result;
use porthole_cdp::domains::{dom, page};
use porthole_cdp::{Element, FrameTree, Session};
use porthole_protocol::{
    ChangedRegion, PageRect, Pick, PickCommand, PickTarget, PickUpdate, SourcePlace, StackFrame,
};
use porthole_tool::ProjectFiles;
use tokio::sync::Mutex;

use self::index::Freshness;
use self::inspector::Inspector;
use self::selection::Selection;
use self::source::Resolvers;
pub use self::source::{PageScript, ScriptMap, ScriptMapper, ScriptPosition, SourceLine};

/// Makes a session's pages keep what a pick reads later: the stack that made each element.
pub fn keep_stacks(session: &Session) {
    session.send(dom::EnableParams::default());
    session.send(dom::SetNodeStackTracesEnabledParams::new(true));
    session.send(page::AddScriptToEvaluateOnNewDocumentParams::new(scripts::REACT_STACKS));
}

/// A picker's picks have no picture: the owner of the tab adds that.
pub struct Picker {
    inspector: Inspector,
    selection: Mutex<Selection>,
    resolvers: Resolvers,
}

impl Default for Picker {
    fn default() -> Self {
        let inspector = Inspector::default();
        Self {
            selection: Mutex::default(),
            resolvers: Resolvers::new(inspector.clone()),
            inspector,
        }
    }
}

impl Picker {
    pub async fn command(
        &self,
        frames: &FrameTree,
        project: Option<&ProjectFiles>,
        command: PickCommand,
    ) -> Result<Option<PickUpdate>> {
        let mut selection = self.selection.lock().await;
        let taken = |ticket, pick| Ok(Some(PickUpdate::Taken { ticket, pick: Box::new(pick) }));
        match command {
            PickCommand::Leave => {
                selection.point_at(None);
                return Ok(None);
            }
            PickCommand::Take { ticket } => {
                let element = selection.element().ok_or(PickError::NothingHighlighted)?;
                return taken(ticket, self.describe(element, project).await?);
            }
            PickCommand::TakeRegion { ticket, bounds } => {
                return taken(ticket, self.describe_region(frames, bounds, project).await?);
            }
            PickCommand::Hover { x, y } => {
                // If the search fails, a click must not take what was highlighted before.
                selection.point_at(None);
                selection.point_at(selection::element_at(frames, x, y).await?);
            }
            // Someone who picks with the keyboard alone begins at the top.
            _ if selection.element().is_none() => {
                selection.point_at(Some(selection::body_of(&frames.main()).await?));
            }
            PickCommand::Parent => selection.parent().await?,
            PickCommand::Child => selection.child().await?,
            PickCommand::NextSibling => selection.sibling(1).await?,
            PickCommand::PreviousSibling => selection.sibling(-1).await?,
        }
        let target = match selection.element() {
            Some(element) => self.highlight(element, project).await?,
            None => None,
        };
        Ok(Some(PickUpdate::Highlighted { target }))
    }

    pub async fn describe(
        &self,
        element: &Element,
        project: Option<&ProjectFiles>,
    ) -> Result<Pick> {
        let resolver = self.resolvers.of(&element.frame, project, Freshness::Current).await;
        let mut pick = describe::pick(element, resolver.as_ref()).await?;
        (pick.rules, pick.variables) =
            css::styles_of(element, &self.inspector, resolver.as_ref()).await?;
        Ok(pick)
    }

    /// None for a page that has no say about the project's files.
    pub async fn script_mapper(
        &self,
        frames: &FrameTree,
        project: &ProjectFiles,
    ) -> Option<ScriptMapper> {
        self.resolvers.of(&frames.main(), Some(project), Freshness::Current).await.map(ScriptMapper)
    }

    /// Names each area after the element in its middle.
    pub async fn regions(
        &self,
        frames: &FrameTree,
        areas: Vec<PageRect>,
        project: &ProjectFiles,
    ) -> Vec<ChangedRegion> {
        let mut regions = Vec::new();
        for bounds in areas {
            let (x, y) = (bounds.x + bounds.width / 2.0, bounds.y + bounds.height / 2.0);
            let mut target = None;
            if let Ok(Some(element)) = selection::element_at(frames, x, y).await {
                let resolver =
                    self.resolvers.of(&element.frame, Some(project), Freshness::Current).await;
                target = describe::target(&element, resolver.as_ref()).await.ok().flatten();
            }
            let (element, source) = target.map(|it| (it.element, it.source)).unwrap_or_default();
            regions.push(ChangedRegion { bounds, element, source });
        }
        regions
    }

    /// The innermost call of a stack that lies in the project.
    pub async fn source_of(
        &self,
        frames: &FrameTree,
        project: Option<&ProjectFiles>,
        stack: &[StackFrame],
    ) -> Option<SourcePlace> {
        self.resolvers.of(&frames.main(), project, Freshness::Recent).await?.of_stack(stack).await
    }

    async fn highlight(
        &self,
        element: &Element,
        project: Option<&ProjectFiles>,
    ) -> Result<Option<PickTarget>> {
        let resolver = self.resolvers.of(&element.frame, project, Freshness::Recent).await;
        describe::target(element, resolver.as_ref()).await
    }

    async fn describe_region(
        &self,
        frames: &FrameTree,
        bounds: PageRect,
        project: Option<&ProjectFiles>,
    ) -> Result<Pick> {
        let (around, inside) = selection::elements_of_region(frames, bounds).await?;
        let resolver = self.resolvers.of(&around.frame, project, Freshness::Current).await;
        let mut targets = Vec::new();
        for element in &inside {
            targets.extend(describe::target(element, resolver.as_ref()).await?);
        }
        Ok(Pick {
            bounds,
            region: Some(targets),
            ..describe::pick(&around, resolver.as_ref()).await?
        })
    }
}

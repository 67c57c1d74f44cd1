//! From what runs in a page to the lines of the project. A wrong line is worse than none, so what
//! a page says is checked against the files, and a place that is not certain is only a candidate.

mod chain;
mod hint;
mod project;
mod resources;
mod script;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use porthole_cdp::{Element, Frame};
use porthole_protocol::{Endpoint, SourcePlace, StackFrame};
use porthole_tool::ProjectFiles;
use url::{Host, Url};

pub use self::chain::ElementSource;
use self::hint::Lead;
use self::project::Project;
pub use self::project::{SourceFile, name_in, only};
pub use self::resources::{LoadedMap, page_name};
use self::resources::{OriginalPosition, PageResources};
pub use self::script::{PageScript, ScriptMap, ScriptMapper, ScriptPosition, SourceLine};
use crate::Result;
use crate::index::{Document, Freshness, Index, is_library};
use crate::inspector::Inspector;
use crate::scripts::SURROUNDINGS;
use crate::search::{Search, Surroundings};

const MAX_CALLS: usize = 20;
/// A hot update can replace scripts for this long after an edit.
const UPDATE_TIME: Duration = Duration::from_secs(5);
/// Scripts and maps that were read in that time are kept for this long.
const UNSETTLED_AGE: Duration = Duration::from_secs(1);

/// One frame's code beside one project's files.
pub struct SourceResolver {
    pub project: Project,
    pub resources: Arc<PageResources>,
    inspector: Inspector,
}

impl SourceResolver {
    pub async fn of_element(&self, element: &Element) -> Result<ElementSource> {
        let (live, hints) = tokio::join!(
            SURROUNDINGS.call::<Surroundings>(element, "surroundings", &[]),
            self.hints(element)
        );
        let live = live?;
        let has_lead = hints.first().is_some_and(|hint| !matches!(hint.lead, Lead::Unknown));
        let callers = if has_lead { Vec::new() } else { self.callers(element).await };
        let clues = self.resources.clues().await;
        let documents = self.project.documents.clone();
        let trace = move || {
            chain::trace(&Search::new(&documents, live, &clues, &callers), &hints, &callers)
        };
        Ok(tokio::task::spawn_blocking(trace).await?)
    }

    pub async fn of_stack(&self, stack: &[StackFrame]) -> Option<SourcePlace> {
        for call in stack.iter().filter(|call| !is_library(&call.url)).take(MAX_CALLS) {
            if let Some(original) = self.resources.original(&call.url, call.line, call.column).await
                && let Some((document, line)) = self.document_of(&original).await
            {
                return Some(document.file.place(line));
            }
        }
        None
    }

    /// The project's file for a source that the page knows, and the line there if it is unchanged.
    pub async fn follow(&self, original: &OriginalPosition) -> Option<(SourceFile, Option<u32>)> {
        let (document, line) = self.document_of(original).await?;
        Some((document.file.clone(), line))
    }

    async fn document_of(
        &self,
        original: &OriginalPosition,
    ) -> Option<(Arc<Document>, Option<u32>)> {
        if is_library(&original.name) {
            return None;
        }
        let Some(text) = &original.text else {
            return Some((only(self.project.documents_named(&original.name).await)?, None));
        };
        let document = self.project.document_served_as(&original.name, text).await?;
        let line = document.file.line_of(text, original.line);
        Some((document, line))
    }
}

/// The HTML file that the frame shows, and the text that was served for it.
pub async fn page_file(resolver: &SourceResolver) -> Option<(SourceFile, String)> {
    let name = page_name(&resolver.resources.url)?;
    // Servers answer a folder, and any route of a single-page app, with an index.
    let in_folder = format!("{}/index.html", name.trim_end_matches(".html"));
    for name in [&name, &in_folder, "/index.html"] {
        if resolver.project.documents_named(name).await.is_empty() {
            continue;
        }
        let served = resolver.resources.document().await?;
        if let Some(file) = resolver.project.original_of(name, served).await {
            return Some((file, served.to_owned()));
        }
    }
    None
}

/// Whether a page comes from this machine or a private network.
fn is_private(url: &Url) -> bool {
    if url.host_str().is_some_and(|host| Endpoint::new(host, 0).is_localhost()) {
        return true;
    }
    match url.host() {
        Some(Host::Domain(name)) => {
            let ending = name.rsplit('.').next().unwrap_or(name);
            ending == name || matches!(ending, "test" | "local" | "internal")
        }
        Some(Host::Ipv4(ip)) => ip.is_private(),
        Some(Host::Ipv6(ip)) => ip.is_unique_local(),
        None => url.scheme() == "file",
    }
}

/// Keeps the project's files, and one document's scripts and maps, until either changes.
pub struct Resolvers {
    inspector: Inspector,
    index: Index,
    last: parking_lot::Mutex<Option<CacheEntry>>,
}

struct CacheEntry {
    /// The frame, the moment that its document began, and the project.
    key: (String, f64, PathBuf),
    since: Instant,
    resources: Arc<PageResources>,
}

impl Resolvers {
    pub fn new(inspector: Inspector) -> Self {
        Self { inspector, index: Index::default(), last: parking_lot::Mutex::default() }
    }

    /// Gives nothing for a page from the internet, which has no say about the project's files.
    pub async fn of(
        &self,
        frame: &Frame,
        files: Option<&ProjectFiles>,
        freshness: Freshness,
    ) -> Option<SourceResolver> {
        let files = files?;
        let page =
            "[location.protocol === 'about:' ? origin : document.URL, performance.timeOrigin]";
        let (address, began): (String, f64) = frame.evaluate(page).await.ok()?;
        let mut url = Url::parse(&address).ok().filter(is_private)?;
        url.set_fragment(None);
        let snapshot = self.index.snapshot(files, freshness).await;

        let key = (frame.id.clone(), began, files.root().to_owned());
        let is_current = |entry: &CacheEntry| {
            let outlasts = |change: Instant| {
                entry.since > change + UPDATE_TIME
                    || (entry.since > change && entry.since.elapsed() < UNSETTLED_AGE)
            };
            entry.key == key && entry.resources.url == url && snapshot.changed.is_none_or(outlasts)
        };
        let mut last = self.last.lock();
        let entry = last.take().filter(is_current).unwrap_or_else(|| {
            let resources = PageResources::new(frame.clone(), url, self.inspector.clone());
            CacheEntry { key, since: Instant::now(), resources: Arc::new(resources) }
        });
        Some(SourceResolver {
            project: Project::new(files.clone(), snapshot.documents),
            resources: last.insert(entry).resources.clone(),
            inspector: self.inspector.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_local_pages_have_sources() {
        let local = |url: &str| is_private(&Url::parse(url).unwrap());
        let near = ["http://localhost:3000", "http://shop.test", "http://[::1]", "file:///a.html"];
        assert!(near.into_iter().all(local));
        let far = ["https://example.com", "http://localhost.example.com", "data:text/html,a"];
        assert!(!far.into_iter().any(local));
    }
}

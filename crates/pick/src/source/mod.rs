//! From what runs in a page to the lines of the project. A wrong line is worse than none, so each
//! is checked against the file on disk, and what fails the check becomes "file only" or unknown.

mod hint;
mod html;
mod markup;
mod project;
mod resources;
mod signature;
mod template;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use porthole_cdp::{Element, Frame};
use porthole_protocol::{Endpoint, PickedComponent, SourcePlace, StackFrame};
use porthole_tool::ProjectFiles;
use tokio::sync::Mutex;
use url::{Host, Url};

use self::hint::{FrameworkReport, Resolution};
pub use self::html::page_file;
use self::project::{Project, is_library};
pub use self::project::{SourceFile, name_in, only};
pub use self::resources::LoadedMap;
use self::resources::{OriginalPosition, PageResources};
use super::inspector::Inspector;
use super::scripts::FRAMEWORKS;

const MAX_HINTS: usize = 20;
const MAX_NAME: usize = 80;

/// One frame's code beside one project's files.
pub struct SourceResolver {
    pub project: Project,
    pub resources: PageResources,
}

#[derive(Default)]
pub struct ElementSource {
    pub source: Option<SourcePlace>,
    pub components: Vec<PickedComponent>,
}

impl SourceResolver {
    /// Gives nothing for a page from the internet, which has no say about the project's files.
    pub async fn open(
        frame: &Frame,
        project: Option<&ProjectFiles>,
        inspector: Inspector,
    ) -> Option<Self> {
        let project = Project::new(project?.clone());
        let address = "location.protocol === 'about:' ? origin : document.URL";
        let mut url = Url::parse(&frame.evaluate::<String>(address).await.ok()?).ok()?;
        url.set_fragment(None);
        is_private(&url)
            .then(|| Self { project, resources: PageResources::new(frame.clone(), url, inspector) })
    }

    pub async fn of_element(&self, element: &Element, max_components: usize) -> ElementSource {
        let report = async {
            FRAMEWORKS
                .call::<Option<FrameworkReport>>(&element.in_main_world().await?, "report", &[])
                .await
        };
        match report.await {
            Ok(Some(report)) => self.of_report(report, max_components).await,
            Ok(None) => ElementSource {
                source: html::source_in_html(element, self).await,
                ..ElementSource::default()
            },
            Err(error) => {
                tracing::debug!(%error, "the page's framework gave no usable report");
                ElementSource::default()
            }
        }
    }

    pub async fn of_stack(&self, stack: &[StackFrame]) -> Option<SourcePlace> {
        for call in stack.iter().filter(|call| !is_library(&call.url)).take(MAX_HINTS) {
            if let Some(original) = self.resources.original(&call.url, call.line, call.column).await
                && let Some((file, line)) = self.follow(&original).await
            {
                return Some(file.place(line));
            }
        }
        None
    }

    /// The project's file for a source that the page knows, and the line there if it is unchanged.
    pub async fn follow(&self, original: &OriginalPosition) -> Option<(SourceFile, Option<u32>)> {
        if is_library(&original.name) {
            return None;
        }
        let Some(text) = &original.text else {
            return Some((only(self.project.candidates(&original.name).await)?, None));
        };
        let file = self.project.original_of(&original.name, text).await?;
        let line = file.line_of(text, original.line);
        Some((file, line))
    }

    /// An element that a library made counts as written where the project uses that library.
    async fn of_report(&self, report: FrameworkReport, max_components: usize) -> ElementSource {
        let resolution = report.element.check(self).await;
        let mut is_in_library = matches!(resolution, Resolution::Library);
        let mut written = ElementSource { source: resolution.place(), components: Vec::new() };
        let mut is_own_component = written.source.is_some();
        for hint in report.components.iter().take(MAX_HINTS) {
            if !is_in_library && written.components.len() >= max_components {
                break;
            }
            let resolution = hint.check(self).await;
            let is_used_by_library = matches!(resolution, Resolution::Library);
            let used_at = resolution.place();
            if is_in_library {
                written.source = used_at.clone();
                is_in_library = is_used_by_library;
            }
            let is_worth_naming = is_own_component || used_at.is_some();
            is_own_component = used_at.is_some();
            let is_plain = |c: &char| c.is_alphanumeric() || "_$.-()".contains(*c);
            let name: String = hint.signature.tag.chars().filter(is_plain).take(MAX_NAME).collect();
            if is_worth_naming && !name.is_empty() {
                written.components.push(PickedComponent { name, used_at });
            }
        }
        written
    }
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

/// Keeps one document's sources for a while, so that a run of lookups reads its maps once.
pub struct ResolverCache {
    max_age: Duration,
    inspector: Inspector,
    last: Mutex<Option<CacheEntry>>,
}

struct CacheEntry {
    /// The frame, the moment that its document began, and the project.
    key: (String, f64, PathBuf),
    since: Instant,
    resolver: Arc<SourceResolver>,
}

impl ResolverCache {
    pub fn new(max_age: Duration, inspector: Inspector) -> Self {
        Self { max_age, inspector, last: Mutex::default() }
    }

    pub async fn of(
        &self,
        frame: &Frame,
        project: Option<&ProjectFiles>,
    ) -> Option<Arc<SourceResolver>> {
        let root = project?.root().to_owned();
        let began: f64 = frame.evaluate("performance.timeOrigin").await.ok()?;
        let key = (frame.id.clone(), began, root);
        let mut last = self.last.lock().await;
        if let Some(entry) = &*last
            && entry.key == key
            && entry.since.elapsed() < self.max_age
        {
            return Some(entry.resolver.clone());
        }
        let resolver =
            Arc::new(SourceResolver::open(frame, project, self.inspector.clone()).await?);
        *last = Some(CacheEntry { key, since: Instant::now(), resolver: resolver.clone() });
        Some(resolver)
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

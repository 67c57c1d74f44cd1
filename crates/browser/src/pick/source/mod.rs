//! From what runs in a page to the lines of the project. A wrong line is worse than none, so each
//! is checked against the file on disk, and what fails the check becomes "file only" or unknown.

mod claim;
mod html;
mod looks;
mod markup;
mod project;
mod served;
mod template;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use porthole_protocol::{PickedComponent, SourcePlace, StackFrame};
use porthole_tool::ProjectFiles;
use tokio::sync::Mutex;
use url::{Host, Url};

use self::claim::{Report, Verdict};
pub use self::html::page_file;
use self::project::{Project, is_library};
pub use self::project::{SourceFile, name_in, only};
pub use self::served::Map;
use self::served::{Original, Served};
use super::domains::Domains;
use super::scripts::FRAMEWORKS;
use crate::page::{Element, Frame};

const MOST_CLAIMS: usize = 20;
const LONGEST_NAME: usize = 80;

/// One frame's code beside one project's files.
pub struct Sources {
    pub project: Project,
    pub served: Served,
}

#[derive(Default)]
pub struct Written {
    pub source: Option<SourcePlace>,
    pub components: Vec<PickedComponent>,
}

impl Sources {
    /// Gives nothing for a page from the internet, which has no say about the project's files.
    pub async fn open(
        frame: &Frame,
        project: Option<&ProjectFiles>,
        domains: Domains,
    ) -> Option<Self> {
        let project = Project::new(project?.clone());
        let address = "location.protocol === 'about:' ? origin : document.URL";
        let mut url = Url::parse(frame.evaluate(address).await.ok()?.as_str()?).ok()?;
        url.set_fragment(None);
        is_local(&url).then(|| Self { project, served: Served::new(frame.clone(), url, domains) })
    }

    pub async fn of_element(&self, element: &Element, most_components: usize) -> Written {
        let report = async {
            FRAMEWORKS.call::<Option<Report>>(&element.in_main_world().await?, "report", &[]).await
        };
        match report.await {
            Ok(Some(report)) => self.of_report(report, most_components).await,
            Ok(None) => {
                Written { source: html::source_in_html(element, self).await, ..Written::default() }
            }
            Err(error) => {
                tracing::debug!(%error, "the page's framework gave no usable report");
                Written::default()
            }
        }
    }

    pub async fn of_stack(&self, stack: &[StackFrame]) -> Option<SourcePlace> {
        for call in stack.iter().filter(|call| !is_library(&call.url)).take(MOST_CLAIMS) {
            if let Some(original) = self.served.original(&call.url, call.line, call.column).await
                && let Some((file, line)) = self.follow(&original).await
            {
                return Some(file.place(line));
            }
        }
        None
    }

    /// The project's file for a source that the page knows, and the line there if it is unchanged.
    pub async fn follow(&self, original: &Original) -> Option<(SourceFile, Option<u32>)> {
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
    async fn of_report(&self, report: Report, most_components: usize) -> Written {
        let verdict = report.element.check(self).await;
        let mut is_in_library = matches!(verdict, Verdict::Library);
        let mut written = Written { source: verdict.place(), components: Vec::new() };
        let mut is_own_component = written.source.is_some();
        for claim in report.components.iter().take(MOST_CLAIMS) {
            if !is_in_library && written.components.len() >= most_components {
                break;
            }
            let verdict = claim.check(self).await;
            let is_used_by_library = matches!(verdict, Verdict::Library);
            let used_at = verdict.place();
            if is_in_library {
                written.source = used_at.clone();
                is_in_library = is_used_by_library;
            }
            let is_worth_naming = is_own_component || used_at.is_some();
            is_own_component = used_at.is_some();
            let is_plain = |c: &char| c.is_alphanumeric() || "_$.-()".contains(*c);
            let name: String =
                claim.looks.tag.chars().filter(is_plain).take(LONGEST_NAME).collect();
            if is_worth_naming && !name.is_empty() {
                written.components.push(PickedComponent { name, used_at });
            }
        }
        written
    }
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            let ending = name.rsplit('.').next().unwrap_or(name);
            ending == name || matches!(ending, "localhost" | "test" | "local" | "internal")
        }
        Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_private() || ip.is_unspecified(),
        Some(Host::Ipv6(ip)) => ip.is_loopback() || ip.is_unique_local(),
        None => url.scheme() == "file",
    }
}

/// Keeps one document's sources for a while, so that a run of lookups reads its maps once.
pub struct RecentSources {
    kept_for: Duration,
    domains: Domains,
    last: Mutex<Option<Kept>>,
}

struct Kept {
    /// The frame, the moment that its document began, and the project.
    key: (String, f64, PathBuf),
    since: Instant,
    sources: Arc<Sources>,
}

impl RecentSources {
    pub fn new(kept_for: Duration, domains: Domains) -> Self {
        Self { kept_for, domains, last: Mutex::default() }
    }

    pub async fn of(&self, frame: &Frame, project: Option<&ProjectFiles>) -> Option<Arc<Sources>> {
        let root = project?.root().to_owned();
        let began = frame.evaluate("performance.timeOrigin").await.ok()?.as_f64()?;
        let key = (frame.id.clone(), began, root);
        let mut last = self.last.lock().await;
        if let Some(kept) = &*last
            && kept.key == key
            && kept.since.elapsed() < self.kept_for
        {
            return Some(kept.sources.clone());
        }
        let sources = Arc::new(Sources::open(frame, project, self.domains.clone()).await?);
        *last = Some(Kept { key, since: Instant::now(), sources: sources.clone() });
        Some(sources)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_local_pages_have_sources() {
        let local = |url: &str| is_local(&Url::parse(url).unwrap());
        let near = ["http://localhost:3000", "http://shop.test", "http://[::1]", "file:///a.html"];
        assert!(near.into_iter().all(local));
        let far = ["https://example.com", "http://localhost.example.com", "data:text/html,a"];
        assert!(!far.into_iter().any(local));
    }
}

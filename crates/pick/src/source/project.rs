//! The project's files, looked up by names that a page gave and that cannot be trusted.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use porthole_protocol::SourcePlace;
use porthole_tool::ProjectFiles;
use url::Url;

use crate::index::{Document, Format, MAX_FILE, is_library};

pub struct Project {
    files: ProjectFiles,
    pub documents: Arc<[Arc<Document>]>,
}

#[derive(Clone)]
pub struct SourceFile {
    /// The path is relative to the project.
    pub path: String,
    pub text: String,
}

impl Project {
    pub fn new(files: ProjectFiles, documents: Vec<Arc<Document>>) -> Self {
        Self { files, documents: documents.into() }
    }

    /// Reads a source file, if with its links followed it lies in the project and is no library's.
    pub async fn read(&self, path: &Path) -> Option<SourceFile> {
        let path = self.files.resolve(&self.files.root().join(path)).await?;
        let inside = path.strip_prefix(self.files.root()).ok()?.to_str()?;
        if is_library(inside) || !matches!(Format::of(inside)?, Format::Markup(_) | Format::Style) {
            return None;
        }
        let bytes = self.files.read(&path, MAX_FILE).await?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Some(SourceFile { path: inside.to_owned(), text: text.into_owned() })
    }

    /// The files that a name may mean. A server names them from the folder that it serves, which
    /// may lie deeper in the project, and may put a prefix of its own in front.
    pub async fn documents_named(&self, name: &str) -> Vec<Arc<Document>> {
        let inside = Path::new(name).strip_prefix(self.files.root()).ok().and_then(Path::to_str);
        if let Some(exact) = self.documents.iter().find(|it| Some(&*it.file.path) == inside) {
            return vec![exact.clone()];
        }
        let relative = inside.unwrap_or(name.trim_start_matches('/'));
        let mut ending = Some(relative).filter(|_| inside.is_none() && !name.contains(".."));
        while let Some(end) = ending {
            let is_named = |document: &&Arc<Document>| {
                let start = document.file.path.strip_suffix(end);
                start.is_some_and(|start| start.is_empty() || start.ends_with('/'))
            };
            let found: Vec<_> = self.documents.iter().filter(is_named).cloned().collect();
            if !found.is_empty() {
                return found;
            }
            // A bare file name says too little, unless one folder was all that it had.
            let shorter = end.split_once('/').map(|(_, rest)| rest);
            ending = shorter.filter(|rest| rest.contains('/') || end == relative);
        }
        // The index leaves out ignored files.
        let file = self.read(Path::new(relative)).await;
        file.map(|file| Arc::new(Document::of(file))).into_iter().collect()
    }

    /// The same files, less the copies in builds and tests of one that is neither.
    pub async fn candidates(&self, name: &str) -> Vec<SourceFile> {
        let documents = self.documents_named(name).await;
        let has_original = documents.iter().any(|document| !document.is_secondary);
        let kept = documents.iter().filter(|document| !(has_original && document.is_secondary));
        kept.map(|document| document.file.clone()).collect()
    }

    /// The file that the page got as `served`, perhaps changed by the server or edited since.
    pub async fn document_served_as(&self, name: &str, served: &str) -> Option<Arc<Document>> {
        let mut documents = self.documents_named(name).await;
        // A build's copy comes after its original.
        documents.sort_by_key(|document| document.is_secondary);
        if let Some(same) = documents.iter().find(|document| document.file.is_same_as(served)) {
            return Some(same.clone());
        }
        documents.retain(|document| document.file.resembles(served));
        let has_original = documents.first().is_some_and(|document| !document.is_secondary);
        only(documents.into_iter().filter(|document| !(has_original && document.is_secondary)))
    }

    pub async fn original_of(&self, name: &str, served: &str) -> Option<SourceFile> {
        Some(self.document_served_as(name, served).await?.file.clone())
    }
}

impl SourceFile {
    pub fn place(&self, line: Option<u32>) -> SourcePlace {
        SourcePlace { path: self.path.clone(), line }
    }

    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        let extension = self.path.rsplit('.').next().unwrap_or_default();
        extensions.iter().any(|wanted| wanted.eq_ignore_ascii_case(extension))
    }

    pub fn is_same_as(&self, served: &str) -> bool {
        self.text == served || trimmed_lines(&self.text).eq(trimmed_lines(served))
    }

    /// Servers add to a file and edits change some of it, but most of its words stay.
    fn resembles(&self, served: &str) -> bool {
        let (own, theirs) = (words(&self.text), words(served));
        !own.is_empty() && own.intersection(&theirs).count() * 3 >= own.len() * 2
    }

    /// Where a line of the served text is in this file, if it is there unchanged.
    pub fn line_of(&self, served: &str, line: u32) -> Option<u32> {
        if self.text == served {
            return Some(line)
                .filter(|line| (1..=served.lines().count()).contains(&(*line as usize)));
        }
        let wanted = trimmed_lines(served).nth(line.checked_sub(1)? as usize)?;
        let numbers = |text| -> Vec<u32> {
            let lines = (1..).zip(trimmed_lines(text));
            lines.filter(|(_, text)| *text == wanted).map(|(number, _)| number).collect()
        };
        let (then, now) = (numbers(served), numbers(&self.text));
        let index = then.iter().position(|number| *number == line)?;
        (then.len() == now.len()).then(|| now[index])
    }
}

fn trimmed_lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').trim_end().lines().map(str::trim)
}

fn words(text: &str) -> HashSet<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// The file's name in a URL, without what Vite and Turbopack put before it.
pub fn name_in(url: &Url) -> Option<String> {
    let path = Url::parse("file:///").ok()?.join(url.path()).ok()?.to_file_path().ok()?;
    let path = path.to_str()?;
    let bare = ["/@fs", "/[project]"].iter().find_map(|prefix| path.strip_prefix(prefix));
    Some(bare.unwrap_or(path).to_owned())
}

#[cfg(test)]
mod tests {
    use porthole_workspace::{LocalOptions, LocalWorkspace};

    use super::*;
    use crate::index::{Freshness, Index};

    async fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, Project) {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let workspace = LocalWorkspace::open(LocalOptions {
            root: folder.path().join("app"),
            checkpoint_folder: folder.path().join("shadow"),
            hidden: Vec::new(),
            extra_writable: Vec::new(),
            variables: Default::default(),
            sandbox: false,
        });
        let files = ProjectFiles::new(Arc::new(workspace.unwrap()));
        let snapshot = Index::default().snapshot(&files, Freshness::Current).await;
        (folder, Project::new(files, snapshot.documents))
    }

    #[tokio::test]
    async fn only_the_projects_own_sources_count() {
        let files = ["app/a.js", "app/.env", "app/node_modules/x/b.js", "outside.js"];
        let (folder, project) = project(&files.map(|path| (path, "text"))).await;
        let outside = folder.path().join("outside.js");
        std::os::unix::fs::symlink(&outside, folder.path().join("app/link.js")).unwrap();

        assert_eq!(project.candidates("/a.js").await.len(), 1);
        let outside = outside.to_str().unwrap();
        for name in ["../outside.js", outside, "link.js", ".env", "node_modules/x/b.js"] {
            assert!(project.candidates(name).await.is_empty(), "{name}");
        }
    }

    #[tokio::test]
    async fn content_tells_apps_in_one_repository_apart() {
        let shop = ("app/apps/shop/src/App.tsx", "\u{feff}sell tea\r\nnow\r\n");
        let (_folder, project) = project(&[shop, ("app/apps/blog/src/App.tsx", "write")]).await;

        let file = project.original_of("/src/App.tsx", "sell tea\nnow").await.unwrap();
        assert_eq!(file.path, "apps/shop/src/App.tsx");
        assert!(project.original_of("/src/App.tsx", "another project").await.is_none());
    }

    #[test]
    fn a_line_is_followed_through_an_edit_unless_that_touched_it() {
        let file = SourceFile { path: "a.js".into(), text: "new\na\nx\nx\nc2\nd\nd".into() };
        let lines = [1, 3, 4, 5, 0, 99].map(|line| file.line_of("a\nx\nx\nc\nd", line));
        assert_eq!(lines, [Some(2), Some(4), None, None, None, None]);
    }

    #[test]
    fn urls_give_file_names() {
        let name = |url| name_in(&Url::parse(url).unwrap()).unwrap();
        assert_eq!(name("http://localhost/src/Th%C3%A9%20vert.tsx?t=1"), "/src/Thé vert.tsx");
        assert_eq!(name("http://localhost/@fs/repo/ui/a.ts"), "/repo/ui/a.ts");
        assert_eq!(name("turbopack:///[project]/app/page.tsx"), "/app/page.tsx");
        assert_eq!(name("webpack://_N_E/./app/page.tsx"), "/app/page.tsx");
    }
}

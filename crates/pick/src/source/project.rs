//! The project's files, looked up by names that a page gave and that cannot be trusted.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use futures::future::join_all;
use porthole_protocol::SourcePlace;
use porthole_tool::ProjectFiles;
use porthole_workspace::FileKind;
use tokio::sync::OnceCell;
use url::Url;

const MAX_FILE: u64 = 2_000_000;
const MAX_APP_FOLDERS: usize = 150;
const BUILT_FOLDERS: [&str; 4] = ["build", "dist", "out", "target"];
const SOURCE_EXTENSIONS: [&str; 19] = [
    "astro", "cjs", "css", "htm", "html", "js", "jsx", "less", "mdx", "mjs", "mts", "pcss",
    "postcss", "sass", "scss", "svelte", "ts", "tsx", "vue",
];

pub struct Project {
    files: ProjectFiles,
    app_folders: OnceCell<Vec<PathBuf>>,
}

pub struct SourceFile {
    /// The path is relative to the project.
    pub path: String,
    pub text: String,
}

impl Project {
    pub fn new(files: ProjectFiles) -> Self {
        Self { files, app_folders: OnceCell::new() }
    }

    /// Reads a source file, if with its links followed it lies in the project and is no library's.
    pub async fn read(&self, path: &Path) -> Option<SourceFile> {
        let path = self.files.resolve(&self.files.root().join(path)).await?;
        let inside = path.strip_prefix(self.files.root()).ok()?;
        let extension = inside.extension()?.to_str()?.to_lowercase();
        let is_own = |part: Component| !matches!(part.as_os_str().to_str(), Some("node_modules"));
        if !SOURCE_EXTENSIONS.contains(&extension.as_str()) || !inside.components().all(is_own) {
            return None;
        }
        let bytes = self.files.read(&path, MAX_FILE).await?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Some(SourceFile { path: inside.to_str()?.to_owned(), text: text.into_owned() })
    }

    /// The files that a name may mean. A server names them from the folder that it serves, which
    /// may lie deeper in the project, and may put a prefix of its own in front.
    pub async fn candidates(&self, name: &str) -> Vec<SourceFile> {
        if let Some(file) = self.read(Path::new(name)).await
            && Path::new(name).is_absolute()
        {
            return vec![file];
        }
        let name = name.trim_start_matches('/');
        let unprefixed = name.split_once('/').map(|(_, rest)| rest);
        let mut files = Vec::new();
        for name in [name].into_iter().chain(unprefixed) {
            // The paths are read all at once, since each may be a trip to another machine.
            let paths: Vec<_> = self.app_folders().await.iter().map(|it| it.join(name)).collect();
            files
                .extend(join_all(paths.iter().map(|it| self.read(it))).await.into_iter().flatten());
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.path.clone()));
        files
    }

    /// The file that the page got as `served`, perhaps changed by the server or edited since.
    pub async fn original_of(&self, name: &str, served: &str) -> Option<SourceFile> {
        let mut files = self.candidates(name).await;
        if let Some(same) = files.iter().position(|file| file.is_same_as(served)) {
            return Some(files.swap_remove(same));
        }
        files.retain(|file| file.resembles(served));
        only(files)
    }

    /// The root, and the folders up to two levels under it.
    async fn app_folders(&self) -> &[PathBuf] {
        let list = async || {
            let root = self.files.root();
            let children = self.subfolders(root).await;
            let deeper = children.iter().take(MAX_APP_FOLDERS).map(|it| self.subfolders(it));
            let deeper = join_all(deeper).await.concat();
            let mut folders = [vec![root.to_owned()], children, deeper].concat();
            folders.truncate(MAX_APP_FOLDERS);
            folders
        };
        self.app_folders.get_or_init(list).await
    }

    async fn subfolders(&self, folder: &Path) -> Vec<PathBuf> {
        let Some(entries) = self.files.list(folder).await else { return Vec::new() };
        let mut found = Vec::new();
        for entry in entries {
            let name = entry.name.as_str();
            let is_skipped =
                name.starts_with('.') || is_library(name) || BUILT_FOLDERS.contains(&name);
            if entry.stat.kind == FileKind::Folder && entry.link.is_none() && !is_skipped {
                found.push(folder.join(name));
            }
        }
        found.sort();
        found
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
        trimmed_lines(&self.text).eq(trimmed_lines(served))
    }

    /// Servers add to a file and edits change some of it, but most of its words stay.
    fn resembles(&self, served: &str) -> bool {
        let (own, theirs) = (words(&self.text), words(served));
        !own.is_empty() && own.intersection(&theirs).count() * 3 >= own.len() * 2
    }

    /// Where a line of the served text is in this file, if it is there unchanged.
    pub fn line_of(&self, served: &str, line: u32) -> Option<u32> {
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

pub fn is_library(name: &str) -> bool {
    name.contains("node_modules") || name.contains("/@vite/") || name.contains("/@react-refresh")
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
        (folder, Project::new(ProjectFiles::new(std::sync::Arc::new(workspace.unwrap()))))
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

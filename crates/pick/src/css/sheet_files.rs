//! Finds the project's files that a served sheet was built from.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use porthole_cdp::Element;
use porthole_cdp::domains::dom::{BackendNodeId, DescribeNodeParams};
use regex::Regex;
use serde::Deserialize;
use url::Url;

use crate::inspector::Sheet;
use crate::source::{SourceFile, SourceResolver, name_in, only};

const MAX_FILES: usize = 30;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"@(?:import|use|forward)\s+(?:url\()?["']([^"':]+)["']"#).expect("a valid pattern")
});

/// The comment that webpack puts before each file of a bundled sheet. The path follows the loaders.
static WEBPACK_BANNER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*!\*\*\* css (?:.*!)?\./([^!?\n]+?) \*\*\*!").expect("a valid pattern")
});

/// The files that the sheet came from, and those that they import.
pub async fn of_sheet(
    Sheet { header, text }: &Sheet,
    element: &Element,
    resolver: &SourceResolver,
) -> Vec<SourceFile> {
    let mut files = Vec::new();
    if let Some(owner) = header.owner_node {
        files.extend(file_named_by_vite(owner, element, resolver).await);
    }
    let banners = WEBPACK_BANNER.captures_iter(text).map(|found| found[1].to_owned());
    let names: Vec<_> =
        banners.filter(|it| !it.contains("node_modules/")).take(MAX_FILES).collect();
    for name in names {
        files.extend(only(resolver.project.candidates(&name).await));
    }
    if files.is_empty()
        && let Some(name) = Url::parse(&header.url).ok().as_ref().and_then(name_in)
    {
        files.extend(resolver.project.original_of(&name, text).await);
    }
    with_imports(files, resolver).await
}

/// The file that a source map names, and those that it imports.
pub async fn named(name: &str, resolver: &SourceResolver) -> Vec<SourceFile> {
    if name.contains("node_modules/") {
        return Vec::new();
    }
    // Turbopack names the output of Tailwind or PostCSS `a.css.css`.
    let file = only(resolver.project.candidates(&name.replace(".css.css", ".css")).await);
    with_imports(file.into_iter().collect(), resolver).await
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DescribedNode {
    node: Node,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    /// The attributes' names and values alternate.
    attributes: Vec<String>,
}

/// Vite puts each file's CSS in a `<style>` that carries the file's path.
async fn file_named_by_vite(
    owner: BackendNodeId,
    near: &Element,
    resolver: &SourceResolver,
) -> Option<SourceFile> {
    let command = DescribeNodeParams { backend_node_id: Some(owner), ..Default::default() };
    let DescribedNode { node } = near.frame.session.call(command).await.ok()?;
    let id = &node.attributes.chunks_exact(2).find(|pair| pair[0] == "data-vite-dev-id")?[1];
    resolver.project.read(Path::new(id.split('?').next()?)).await
}

pub async fn with_imports(
    mut files: Vec<SourceFile>,
    resolver: &SourceResolver,
) -> Vec<SourceFile> {
    let mut next = 0;
    while let Some(file) = files.get(next).filter(|_| files.len() < MAX_FILES) {
        let imports = IMPORT.captures_iter(&file.text).take(MAX_FILES);
        let folder = Path::new(&file.path).parent().unwrap_or(Path::new(""));
        let paths: Vec<_> = imports.flat_map(|found| spellings(folder.join(&found[1]))).collect();
        for path in paths {
            let imported = resolver.project.read(&path).await;
            let unseen = imported.filter(|new| files.iter().all(|known| known.path != new.path));
            files.extend(unseen);
        }
        next += 1;
    }
    files
}

/// An import may leave out the extension, and the underscore of a Sass partial.
fn spellings(path: PathBuf) -> Vec<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path.extension().is_some() {
        return vec![path.with_file_name(format!("_{name}")), path];
    }
    let names = ["css", "less", "scss"].map(|extension| format!("{name}.{extension}"));
    names.into_iter().chain([format!("_{name}.scss")]).map(|it| path.with_file_name(it)).collect()
}

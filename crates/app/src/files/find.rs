//! Finds files by name, by folder and by their text.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use futures::{StreamExt, stream};
use porthole_protocol::request::{FindFiles, ListFolder, ResolveFiles, SearchText};
use porthole_protocol::{FolderEntries, Handle, TextMatch, TextMatches, bad_request};
use porthole_workspace::{FileKind, Grep};

use super::{Checkout, file_failure};
use crate::{App, Result};

const MAX_FOUND_FILES: usize = 20;
const MAX_MATCHES: usize = 500;
const MAX_NAMES: usize = 200;
const PARALLEL_LOOKUPS: usize = 16;

impl Handle<App> for FindFiles {
    async fn handle(self, app: &App) -> Result<Vec<String>> {
        let checkout = Checkout::of(app, &self.project, self.session.as_ref()).await?;
        checkout.workspace.find(&self.query, MAX_FOUND_FILES).await.map_err(file_failure)
    }
}

impl Handle<App> for ListFolder {
    async fn handle(self, app: &App) -> Result<FolderEntries> {
        let checkout = Checkout::of(app, &self.project, self.session.as_ref()).await?;
        let folder = checkout.resolve(&self.path).await?;
        let mut listing = checkout.workspace.list(&folder).await.map_err(file_failure)?;
        listing.items.sort_by_cached_key(|entry| entry.name.to_lowercase());
        let names_of = |kind: FileKind| -> Vec<String> {
            let entries = listing.items.iter().filter(|entry| entry.stat.kind == kind);
            entries.map(|entry| entry.name.clone()).collect()
        };
        Ok(FolderEntries {
            folders: names_of(FileKind::Folder),
            files: names_of(FileKind::File),
            is_cut_short: listing.cut_short,
        })
    }
}

impl Handle<App> for SearchText {
    async fn handle(self, app: &App) -> Result<TextMatches> {
        let checkout = Checkout::of(app, &self.project, self.session.as_ref()).await?;
        let grep = Grep {
            pattern: regex::escape(&self.query),
            path: checkout.workspace.root().to_owned(),
            include: None,
            ignore_case: !self.query.chars().any(char::is_uppercase),
            context: 0,
        };
        let found = checkout.workspace.grep(grep).await.map_err(file_failure)?.files;
        let mut all = found.items.into_iter().flat_map(|file| {
            let path = checkout.display(&file.path);
            let lines = file.lines.into_iter();
            lines.map(move |it| TextMatch { path: path.clone(), line: it.number, text: it.text })
        });
        let matches = all.by_ref().take(MAX_MATCHES).collect();
        Ok(TextMatches { matches, is_cut_short: found.cut_short || all.next().is_some() })
    }
}

impl Handle<App> for ResolveFiles {
    async fn handle(self, app: &App) -> Result<Vec<Option<String>>> {
        if self.names.len() > MAX_NAMES {
            return Err(bad_request(format!("Ask for at most {MAX_NAMES} names at a time")));
        }
        let checkout = Checkout::of(app, &self.project, self.session.as_ref()).await?;
        let lookups: Vec<_> = self.names.iter().map(|name| file_at(&checkout, name)).collect();
        let mut paths: Vec<_> = stream::iter(lookups).buffered(PARALLEL_LOOKUPS).collect().await;

        let unknown = self.names.iter().zip(&paths).filter(|(_, path)| path.is_none());
        let base_names = unknown.filter_map(|(name, _)| base_name(name)).collect();
        let namesakes = files_named(&checkout, base_names).await;
        for (name, path) in self.names.iter().zip(&mut paths).filter(|(_, path)| path.is_none()) {
            let mut candidates = namesakes.iter().filter(|file| file.ends_with(name));
            if let (Some(only), None) = (candidates.next(), candidates.next()) {
                *path = Some(only.display().to_string());
            }
        }
        Ok(paths)
    }
}

async fn file_at(checkout: &Checkout, name: &str) -> Option<String> {
    let file = checkout.resolve(name).await.ok()?;
    let stat = checkout.workspace.stat(&file).await.ok()??;
    (stat.kind == FileKind::File).then(|| checkout.display(&file))
}

/// None for a name that has a meaning in a glob.
fn base_name(name: &str) -> Option<&str> {
    let base = Path::new(name).file_name()?.to_str()?;
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-+@$".contains(letter);
    base.chars().all(is_plain).then_some(base)
}

/// Their relative paths. One walk serves all of the names.
async fn files_named(checkout: &Checkout, names: BTreeSet<&str>) -> Vec<PathBuf> {
    if names.is_empty() {
        return Vec::new();
    }
    let pattern = format!("{{{}}}", Vec::from_iter(names).join(","));
    match checkout.workspace.glob(checkout.workspace.root(), &pattern).await {
        Ok(found) if !found.cut_short => {
            found.items.iter().map(|file| checkout.display(file).into()).collect()
        }
        _ => Vec::new(),
    }
}

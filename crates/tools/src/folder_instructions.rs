//! Gives the model a subfolder's `AGENTS.md` when it first works there.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_protocol::Effect;
use porthole_tool::{Calls, HookOutput, Phase, PrepareContext, ToolEvent, ToolHook};

/// Only the first of these files in a folder is read, since `CLAUDE.md` is often a copy.
const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const MAX_BYTES: u64 = 32_000;

#[derive(Default)]
pub struct FolderInstructions {
    /// The folders that were looked in during this turn.
    visited: Mutex<HashSet<PathBuf>>,
}

#[async_trait]
impl ToolHook for FolderInstructions {
    async fn on_event(
        &self,
        event: &ToolEvent<'_>,
        cx: &PrepareContext,
        _: &Arc<dyn Calls>,
    ) -> Option<HookOutput> {
        if event.phase != Phase::Completed {
            return None;
        }
        let paths: Vec<&PathBuf> = event.read.iter().chain(event.written).collect();
        let mut note = HookOutput::default();
        for folder in self.new_folders(&paths, cx.root()) {
            let Some((path, bytes)) = instructions_in(&folder, cx).await else {
                continue;
            };
            let hash = porthole_text::content_hash(&bytes);
            if paths.contains(&&path) || cx.session().seen(&path).as_ref() == Some(&hash) {
                continue;
            }
            let (name, text) = (cx.display(&path), porthole_text::decode(&bytes).text);
            let text = format!("# Instructions from {name}, for its folder\n\n{text}\n");
            note.text += &text;
            note.effects.extend([Effect::Seen { path, hash }, Effect::Instructed { text }]);
        }
        (!note.text.is_empty()).then_some(note)
    }
}

impl FolderInstructions {
    /// The folders not visited yet, outermost first. The root's own instructions are in the system
    /// prompt.
    fn new_folders(&self, paths: &[&PathBuf], root: &Path) -> Vec<PathBuf> {
        let is_ours = |folder: &&Path| {
            let inside = folder.strip_prefix(root).unwrap_or(Path::new(""));
            inside.iter().count() > 0 && inside.iter().all(|name| name != "node_modules")
        };
        let mut visited = self.visited.lock();
        let folders = paths.iter().flat_map(|path| path.ancestors()).filter(is_ours);
        let mut new: Vec<PathBuf> = folders.map(Path::to_owned).collect();
        new.retain(|folder| visited.insert(folder.clone()));
        new.sort();
        new
    }
}

/// A symlink is followed only to where the rules let the model read without asking.
async fn instructions_in(folder: &Path, cx: &PrepareContext) -> Option<(PathBuf, Vec<u8>)> {
    for name in NAMES {
        if let Ok(path) = cx.resolve(&folder.join(name).to_string_lossy()).await
            && let Some(bytes) = cx.read_if_shown(&path, MAX_BYTES).await
        {
            return Some((path, bytes));
        }
    }
    None
}

//! One file's settings, checked and in our spelling, but not yet merged with any other's.

use std::path::{Path, PathBuf};

use porthole_protocol::Layer;
use serde_path_to_error::Segment;

use crate::config::TF_CODE_ONLY;
use crate::definitions::Found;
use crate::error::Diagnostic;
use crate::node::Node;
use crate::validate::validate;
use crate::{Config, ConfigError, dialects, markdown};

#[derive(Clone, Debug)]
pub struct Source {
    pub file: PathBuf,
    pub layer: Layer,
    pub root: Node,
    /// In Markdown, `{env:…}` is only text.
    pub has_placeholders: bool,
}

type Loaded = Result<Source, ConfigError>;

impl Source {
    pub fn config(path: &Path, text: &str, layer: Layer, warnings: &mut Vec<String>) -> Loaded {
        let mut root = Node::parse(text).map_err(|diagnostic| diagnostic.in_file(path))?;
        if path.ends_with(".mcp.json") {
            root = dialects::mcp_file(root);
        }
        let source = Self { file: path.to_owned(), layer, root, has_placeholders: true };
        source.tidied(Vec::new(), warnings)
    }

    /// Servers that were taken out of a larger file, in the form of `.mcp.json`.
    pub fn mcp_servers(
        path: &Path,
        servers: &serde_json::Value,
        layer: Layer,
        warnings: &mut Vec<String>,
    ) -> Loaded {
        let root = Node::parse(&servers.to_string()).map_err(|mistake| mistake.in_file(path))?;
        let root = dialects::mcp_file(root);
        let source = Self { file: path.to_owned(), layer, root, has_placeholders: true };
        source.tidied(Vec::new(), warnings)
    }

    /// An agent's Markdown file says what an entry under `agent` would.
    pub fn agent(found: &Found, text: &str, layer: Layer, warnings: &mut Vec<String>) -> Loaded {
        let path = &found.path;
        let (mut agent, prompt) =
            markdown::parse(text).map_err(|diagnostic| diagnostic.in_file(path))?;
        let mut mistakes = Vec::new();
        dialects::model_nickname(&mut agent, &mut mistakes);
        if !prompt.is_empty() {
            agent.set("prompt", Node::scalar(agent.line, prompt));
        }
        if found.from_claude {
            agent.set_default("mode", Node::scalar(agent.line, "subagent"));
        }
        let name = found.name_from(&mut agent);
        let root = agent.under(&name).under("agent");
        Self { file: path.clone(), layer, root, has_placeholders: false }.tidied(mistakes, warnings)
    }

    fn tidied(mut self, mut mistakes: Vec<Diagnostic>, warnings: &mut Vec<String>) -> Loaded {
        dialects::config(&mut self.root);
        validate(&mut self.root, &mut mistakes)
            .map_err(|diagnostic| diagnostic.in_file(&self.file))?;
        for (key, node) in self.root.entries() {
            if TF_CODE_ONLY.contains(&key.as_str()) {
                let message =
                    format!("`{key}` belongs to TF Code. It is kept, and does nothing here.");
                mistakes.push(Diagnostic::new(node.line, message));
            }
        }
        self.report(mistakes, warnings);
        Ok(self)
    }

    pub fn report(
        &self,
        mistakes: impl IntoIterator<Item = Diagnostic>,
        warnings: &mut Vec<String>,
    ) {
        warnings.extend(
            mistakes.into_iter().map(|diagnostic| diagnostic.in_file(&self.file).to_string()),
        );
    }

    /// The last check, after the placeholders are filled in or removed.
    pub fn validate(&mut self) -> Result<(), Diagnostic> {
        validate(&mut self.root, &mut Vec::new())?;
        let Err(error) = serde_path_to_error::deserialize::<_, Config>(self.root.to_json()) else {
            return Ok(());
        };
        let mut node = &self.root;
        for segment in error.path() {
            if let Segment::Map { key } = segment {
                node = node.all(key).next_back().unwrap_or(node);
            }
        }
        Err(Diagnostic::new(node.line, format!("{}.", error.inner())))
    }
}

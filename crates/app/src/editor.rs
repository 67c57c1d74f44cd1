//! Opens a file in the person's own editor.

use std::path::Path;
use std::process::Stdio;

use porthole_models::secret_variables;
use porthole_protocol::request::OpenInEditor;
use porthole_protocol::{ErrorCode, Failure, Handle};

use crate::{App, Result};

const GOTO: &[&str] = &["--goto", "{file}:{line}"];
const SUFFIX: &[&str] = &["{file}:{line}"];
const LINE_OPTION: &[&str] = &["--line", "{line}", "{file}"];

/// Editors are looked for in this order. The desktop's own opener is never asked: it would run some files.
const EDITORS: &[(&str, &[&str])] = &[
    ("code", GOTO),
    ("cursor", GOTO),
    ("codium", GOTO),
    ("zed", SUFFIX),
    ("subl", SUFFIX),
    ("idea", LINE_OPTION),
    ("kate", LINE_OPTION),
];

impl Handle<App> for OpenInEditor {
    async fn handle(self, app: &App) -> Result<()> {
        let workspace = app.projects.workspace(&self.project).await?;
        // Absolute, so that no name can pass for an option.
        let file = workspace.root().join(self.path.unwrap_or_default());
        let Ok(file) = file.canonicalize() else {
            let message = format!("{} is not on this machine's disk", file.display());
            return Err(Failure::new(ErrorCode::NotFound, message));
        };
        // The user's own settings: no project chooses the program.
        let settings = app.projects.settings(None).await?;
        let (program, words) = editor(settings.config.editor.as_deref())?;

        let mut command = tokio::process::Command::new(&program);
        command.args(arguments(&program, words, &file, self.line));
        for name in secret_variables(&settings) {
            command.env_remove(name);
        }
        // The editor is the person's, and outlives Porthole.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        command.spawn().map(drop).map_err(|error| {
            misconfigured(&format!("The editor {program} does not start: {error}"))
        })
    }
}

/// The program, and the words that follow it.
fn editor(configured: Option<&str>) -> Result<(String, Vec<String>)> {
    let words = shell_words::split(configured.unwrap_or_default());
    let mut words =
        words.map_err(|error| misconfigured(&format!("The editor's command has a {error}")))?;
    if !words.is_empty() {
        return Ok((words.remove(0), words));
    }
    let found = EDITORS.iter().find(|(name, _)| which::which(name).is_ok());
    let (name, _) = found.ok_or_else(|| misconfigured("No editor was found"))?;
    Ok(((*name).to_owned(), words))
}

fn arguments(program: &str, mut words: Vec<String>, file: &Path, line: Option<u32>) -> Vec<String> {
    if !words.iter().any(|word| word.contains("{file}")) {
        let known = EDITORS.iter().find(|(name, _)| Path::new(program).ends_with(name));
        let place = known.filter(|_| line.is_some()).map_or(&["{file}"][..], |(_, place)| place);
        words.extend(place.iter().map(ToString::to_string));
    }
    let (file, line) = (file.to_string_lossy(), line.unwrap_or(1).to_string());
    // The file comes last, since its name may itself hold "{line}".
    words.iter().map(|word| word.replace("{line}", &line).replace("{file}", &file)).collect()
}

fn misconfigured(cause: &str) -> Failure {
    let remedy = r#"Set `editor` in your config, such as `"editor": "gvim +{line} {file}"`"#;
    Failure::new(ErrorCode::Config, format!("{cause}. {remedy}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command_for(configured: &str, line: Option<u32>) -> Vec<String> {
        let (program, words) = editor(Some(configured)).unwrap();
        arguments(&program, words, Path::new("/a b/{line}.ts"), line)
    }

    #[test]
    fn a_known_editor_is_told_the_line_in_its_own_way() {
        assert_eq!(command_for("/opt/code -r", Some(7)), ["-r", "--goto", "/a b/{line}.ts:7"]);
        assert_eq!(command_for("code", None), ["/a b/{line}.ts"]);
        assert_eq!(command_for("gedit", Some(7)), ["/a b/{line}.ts"]);
        assert_eq!(command_for("gvim +{line} {file}", None), ["+1", "/a b/{line}.ts"]);
    }
}

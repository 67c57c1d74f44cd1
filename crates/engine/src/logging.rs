//! The log of a program that stays up: standard error, and a file a day in the data folder.

use std::error::Error;
use std::fs::DirBuilder;
use std::io;
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use porthole_config::Dirs;
use porthole_project::Folders;
use regex::{Captures, Regex};
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::__tracing_subscriber_SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{EnvFilter, Layer, fmt};

const KEPT_FILES: usize = 7;
const MASK: &str = "[hidden]";

/// `usual_filter` holds for standard error unless `PORTHOLE_LOG` is set. The files take Porthole's
/// own lines alone, whatever is set, since a library's may hold a whole request.
pub fn start(usual_filter: &str) {
    let filter = EnvFilter::try_from_env("PORTHOLE_LOG").unwrap_or_else(|_| usual_filter.into());
    let to_terminal = fmt::layer().with_writer(io::stderr).with_filter(filter);
    let files = Dirs::locate().map_err(Box::from).and_then(|dirs| open(&Folders { dirs }.logs()));
    let to_files =
        files.inspect_err(|error| eprintln!("No log is kept: {error}")).ok().map(|files| {
            let own_lines = Targets::new().with_target("porthole", Level::INFO);
            let layer = fmt::layer().with_ansi(false).with_writer(Mutex::new(files));
            layer.with_filter(own_lines)
        });
    tracing_subscriber::registry().with(to_terminal).with(to_files).init();

    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::info!("{panic}");
        print_panic(panic);
    }));
    tracing::info!("Porthole {} starts", env!("CARGO_PKG_VERSION"));
}

fn open(folder: &Path) -> Result<Masked<RollingFileAppender>, Box<dyn Error>> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let files = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(KEPT_FILES);
    Ok(Masked(files.filename_prefix("porthole").filename_suffix("log").build(folder)?))
}

/// An error may quote a server, and a server may quote the key that it was sent.
struct Masked<W>(W);

impl<W: Write> Write for Masked<W> {
    /// Gets one whole entry at a time.
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        self.0.write_all(mask(&String::from_utf8_lossy(entry)).as_bytes())?;
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Hides by shape, so that it also finds the secrets that Porthole does not know as such.
fn mask(entry: &str) -> String {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let shapes = [
            // The user and password in a URL, and its query.
            r"(?<scheme>://)[^/\s]+(?<host>@)",
            r"(?<query>\?)[^\s=]+=\S*",
            r#"(?<name>(?i:bearer |(?:key|token|secret|password)["']?\s*[=:]\s*["']?))[^\s"']+"#,
            r"(?<word>[A-Za-z0-9_+-]{20,}=*)",
        ];
        Regex::new(&shapes.join("|")).expect("the shapes are valid")
    });
    let hide = |found: &Captures| {
        let group = |name| found.name(name).map_or("", |it| it.as_str());
        let word = group("word");
        if !word.is_empty() && !looks_random(word) {
            return word.to_owned();
        }
        [group("scheme"), group("query"), group("name"), MASK, group("host")].concat()
    };
    SECRET.replace_all(entry, hide).into_owned()
}

/// Unlike a long name in the code, which is in small letters.
fn looks_random(word: &str) -> bool {
    word.contains(|letter: char| letter.is_ascii_digit() || letter.is_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_and_the_rest_is_kept() {
        let cases = [
            ("Incorrect key sk-proj-4fQ81xLm02ZzPq7Ab given", "Incorrect key [hidden] given"),
            ("https://ann:p@ss@example.com/v1 is down", "https://[hidden]@example.com/v1 is down"),
            (
                "GET http://localhost/v1?k=short&b=2 failed",
                "GET http://localhost/v1?[hidden] failed",
            ),
            ("Authorization: Bearer abc", "Authorization: Bearer [hidden]"),
            (r#"{"apiKey": "tea"}"#, r#"{"apiKey": "[hidden]"}"#),
        ];
        for (entry, masked) in cases {
            assert_eq!(mask(entry), masked);
        }
        let harmless =
            "2026-01-05T09:30:00.123456Z porthole_engine_subscriptions: /srv/café is gone";
        assert_eq!(mask(harmless), harmless);
    }
}

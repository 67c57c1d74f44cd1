use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use bstr::ByteSlice;
use grep_matcher::{LineTerminator, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use ignore::DirEntry;
use parking_lot::Mutex;
use porthole_text::{SNIFFED_BYTES, is_binary};
use tokio_util::sync::CancellationToken;

use super::read;
use super::walk::{PathGlob, Walk};
use crate::{FileError, FileMatches, FoundLine, Grep, GrepResults, Listing};

const MAX_LINES: usize = 10_000;
const SHOWN_LINE_BYTES: usize = 400;
/// A line must fit in memory to be matched. A file with a longer one is reported as not searched.
const MAX_LINE_BYTES: usize = 64 << 20;

pub(super) fn grep(walk: &Walk, query: &Grep) -> Result<GrepResults, FileError> {
    let (matcher, syntax_error) = compile(query)?;
    let include = query.include.as_deref().map(PathGlob::new).transpose()?;
    let search = Search { stop: &walk.stop, files: Mutex::default(), lines: AtomicUsize::new(0) };
    if walk.start.is_dir() {
        walk.run(|| {
            let (search, include) = (&search, &include);
            let (matcher, mut searcher) = (matcher.clone(), searcher(query.context));
            move |entry: &DirEntry| {
                let regular = entry.file_type().is_some_and(|kind| kind.is_file());
                if regular && include.as_ref().is_none_or(|glob| glob.matches(walk, entry)) {
                    search.file(entry.path(), File::open(entry.path()), &matcher, &mut searcher);
                }
                if search.is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            }
        });
    } else {
        let (file, _) = read::open(&walk.start)?;
        search.file(&walk.start, Ok(file), &matcher, &mut searcher(query.context));
    }
    let cut_short = search.is_full();
    let mut items = search.files.into_inner();
    items.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    let skipped = walk.skipped.get().cloned();
    Ok(GrepResults { files: Listing { items, cut_short, skipped }, syntax_error })
}

/// A pattern such as `total(` was meant as plain text, and is taken so.
fn compile(query: &Grep) -> Result<(RegexMatcher, Option<String>), FileError> {
    let mut builder = RegexMatcherBuilder::new();
    builder.case_insensitive(query.ignore_case).multi_line(true).crlf(true);
    let error = match builder.build(&query.pattern) {
        Ok(matcher) => return Ok((matcher, None)),
        Err(error) => error,
    };
    let message = error.to_string();
    let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
    if matches!(error.kind(), grep_regex::ErrorKind::NotAllowed(_)) {
        return Err(FileError::Pattern("it has a line end, but lines are matched singly".into()));
    }
    match builder.fixed_strings(true).build(&query.pattern) {
        Ok(matcher) => Ok((matcher, Some(cause))),
        Err(_) => Err(FileError::Pattern(cause)),
    }
}

fn searcher(context: usize) -> Searcher {
    SearcherBuilder::new()
        .line_terminator(LineTerminator::crlf())
        .heap_limit(Some(MAX_LINE_BYTES))
        .before_context(context)
        .after_context(context)
        .build()
}

/// What the threads of one search share.
struct Search<'a> {
    stop: &'a CancellationToken,
    files: Mutex<Vec<FileMatches>>,
    lines: AtomicUsize,
}

impl Search<'_> {
    fn is_full(&self) -> bool {
        self.lines.load(Ordering::Relaxed) >= MAX_LINES
    }

    fn file(
        &self,
        path: &Path,
        file: io::Result<File>,
        matcher: &RegexMatcher,
        searcher: &mut Searcher,
    ) {
        let mut sink = Lines { search: self, matcher, found: Vec::new() };
        let searched = file.and_then(|file| {
            // The searcher's own test for binaries would skip some files that can be read.
            let mut start = Vec::with_capacity(SNIFFED_BYTES);
            (&file).take(SNIFFED_BYTES as u64).read_to_end(&mut start)?;
            if is_binary(&start) {
                return Ok(());
            }
            if start.len() < SNIFFED_BYTES {
                return searcher.search_slice(matcher, &start, &mut sink);
            }
            let whole = start.as_slice().chain(Stoppable { file, stop: self.stop });
            searcher.search_reader(matcher, whole, &mut sink)
        });
        let failure = searched.err().map(|error| error.to_string());
        if failure.is_some() || !sink.found.is_empty() {
            self.files.lock().push(FileMatches { path: path.into(), lines: sink.found, failure });
        }
    }
}

/// Lets a search end in the middle of a huge file.
struct Stoppable<'a> {
    file: File,
    stop: &'a CancellationToken,
}

impl Read for Stoppable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.stop.is_cancelled() { Ok(0) } else { self.file.read(buffer) }
    }
}

struct Lines<'a> {
    search: &'a Search<'a>,
    matcher: &'a RegexMatcher,
    found: Vec<FoundLine>,
}

impl Lines<'_> {
    fn add(&mut self, number: Option<u64>, line: &[u8], matches: bool) -> io::Result<bool> {
        let line = line.trim_end_with(|c| c == '\n' || c == '\r');
        let text = if line.len() <= SHOWN_LINE_BYTES {
            line.to_str_lossy().into_owned()
        } else {
            let found = self.matcher.find(line).ok().flatten();
            excerpt(line, found.map_or(0, |found| found.start()))
        };
        self.found.push(FoundLine { number: number.unwrap_or_default(), text, matches });
        self.search.lines.fetch_add(1, Ordering::Relaxed);
        Ok(!self.search.is_full())
    }
}

impl Sink for Lines<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, line: &SinkMatch<'_>) -> io::Result<bool> {
        self.add(line.line_number(), line.bytes(), true)
    }

    fn context(&mut self, _: &Searcher, line: &SinkContext<'_>) -> io::Result<bool> {
        self.add(line.line_number(), line.bytes(), false)
    }
}

fn excerpt(line: &[u8], around: usize) -> String {
    let start = around.saturating_sub(SHOWN_LINE_BYTES / 4);
    let end = line.len().min(start + SHOWN_LINE_BYTES);
    let part = line[start..end].to_str_lossy();
    let mark = |cut: bool| if cut { "…" } else { "" };
    // The cuts may have gone through characters.
    let whole_characters = part.trim_matches(char::REPLACEMENT_CHARACTER);
    format!("{}{whole_characters}{}", mark(start > 0), mark(end < line.len()))
}

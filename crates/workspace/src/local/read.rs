use std::fs::{self, DirEntry, File, Metadata};
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use bstr::ByteSlice;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rustix::fs::{Mode, OFlags};
use tokio_util::sync::CancellationToken;

use crate::{Entry, FileError, FileKind, Listing, Stat};

const MAX_ENTRIES: usize = 10_000;
const BUFFER_BYTES: usize = 256 << 10;

pub(super) fn stat(path: &Path) -> Result<Option<Stat>, FileError> {
    match path.metadata() {
        Ok(metadata) => Ok(Some(stat_of(&metadata))),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(FileError::reading(path)(error)),
    }
}

fn stat_of(metadata: &Metadata) -> Stat {
    let kind = match metadata.file_type() {
        kind if kind.is_file() => FileKind::File,
        kind if kind.is_dir() => FileKind::Folder,
        _ => FileKind::Special,
    };
    Stat { kind, size: metadata.len() }
}

/// Opens a regular file, and gives its size. Merely opening a FIFO can wait for ever.
pub(super) fn open(path: &Path) -> Result<(File, u64), FileError> {
    let Stat { kind, size } = stat(path)?.ok_or_else(|| FileError::NotFound(path.to_owned()))?;
    match kind {
        FileKind::Folder => Err(FileError::IsFolder(path.to_owned())),
        FileKind::Special => Err(FileError::Special(path.to_owned())),
        FileKind::File => {
            let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let opened = rustix::fs::open(path, flags, Mode::empty());
            Ok((opened.map_err(|error| FileError::reading(path)(error.into()))?.into(), size))
        }
    }
}

pub(super) fn whole(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let (file, size) = open(path)?;
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve(size as usize);
        // A file may have grown since, and those under /proc all claim to be empty.
        let mut bounded = file.take(limit.saturating_add(1));
        bounded.read_to_end(&mut bytes).map_err(FileError::reading(path))?;
    }
    if size.max(bytes.len() as u64) > limit {
        return Err(FileError::TooLarge { path: path.to_owned(), limit });
    }
    Ok(bytes)
}

pub(super) fn after_lines(
    path: &Path,
    mut skip: usize,
    limit: u64,
    stop: &CancellationToken,
) -> Result<Vec<u8>, FileError> {
    let decoded = DecodeReaderBytesBuilder::new().build(open(path)?.0);
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, decoded);
    while skip > 0 && !stop.is_cancelled() {
        let buffer = reader.fill_buf().map_err(FileError::reading(path))?;
        if buffer.is_empty() {
            break;
        }
        let (mut passed, mut next) = (0, 0);
        for line_end in buffer.find_iter(b"\n").take(skip) {
            (passed, next) = (passed + 1, line_end + 1);
        }
        skip -= passed;
        let used = if skip == 0 { next } else { buffer.len() };
        reader.consume(used);
    }
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes).map_err(FileError::reading(path))?;
    Ok(bytes)
}

pub(super) fn list(folder: &Path) -> Result<Listing<Entry>, FileError> {
    if stat(folder)?.is_some_and(|stat| stat.kind != FileKind::Folder) {
        return Err(FileError::NotFolder(folder.to_owned()));
    }
    let mut entries = fs::read_dir(folder).map_err(FileError::reading(folder))?.flatten();
    let mut items: Vec<Entry> = entries.by_ref().take(MAX_ENTRIES).filter_map(describe).collect();
    items.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Listing { items, cut_short: entries.next().is_some(), skipped: None })
}

fn describe(entry: DirEntry) -> Option<Entry> {
    let path = entry.path();
    let metadata = path.metadata().or_else(|_| entry.metadata()).ok()?;
    Some(Entry {
        name: entry.file_name().to_string_lossy().into_owned(),
        stat: stat_of(&metadata),
        modified: metadata.modified().ok(),
        link: path.read_link().ok(),
    })
}

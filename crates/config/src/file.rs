//! Reading and writing the small text files that settings live in.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::ConfigError;

const MAX_BYTES: u64 = 1024 * 1024;

pub struct Text {
    pub content: String,
    pub byte_order_mark: bool,
    /// Some bytes were not text, and stand as U+FFFD.
    pub damaged: bool,
}

/// Returns `None` if the file does not exist.
pub fn read(path: &Path) -> Result<Option<Text>, ConfigError> {
    read_up_to(path, MAX_BYTES)
}

pub fn read_up_to(path: &Path, max_bytes: u64) -> Result<Option<Text>, ConfigError> {
    let unreadable = |error: io::Error| {
        ConfigError::of_file(path, format!("It cannot be read: {error}. Check its permissions."))
    };
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(error) => return Err(unreadable(error)),
        // Opening a FIFO would wait for ever.
        Ok(metadata) if !metadata.is_file() => {
            return Err(ConfigError::of_file(path, "It is not a regular file. Move it away."));
        }
        Ok(_) => {}
    }
    let mut bytes = Vec::new();
    let opened = File::open(path).map_err(unreadable)?;
    opened.take(max_bytes + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > max_bytes {
        let message = format!("It is larger than {} MB. Make it smaller.", max_bytes >> 20);
        return Err(ConfigError::of_file(path, message));
    }
    let (content, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    let byte_order_mark = encoding_rs::Encoding::for_bom(&bytes).is_some();
    Ok(Some(Text { content: content.into_owned(), byte_order_mark, damaged }))
}

/// As [`read`], with all line ends as `\n`, and a warning where the text is damaged.
pub fn read_lines(path: &Path, warnings: &mut Vec<String>) -> Result<Option<String>, ConfigError> {
    let Some(text) = read(path)? else { return Ok(None) };
    let content = text.content.replace("\r\n", "\n").replace('\r', "\n");
    if text.damaged {
        let line = content.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        let warning = ConfigError {
            line: line.and_then(|index| u32::try_from(index + 1).ok()),
            ..ConfigError::of_file(path, "Some characters are lost. Save the file as UTF-8.")
        };
        warnings.push(warning.to_string());
    }
    Ok(Some(content))
}

/// Replaces the file whole or not at all. A link to it stays a link, and it keeps its mode. A new
/// file can be read by its owner alone.
pub fn write(path: &Path, content: &str) -> Result<(), ConfigError> {
    let replace = || -> io::Result<()> {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().ok_or(ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        if let Ok(metadata) = fs::metadata(&target) {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.write_all(content.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(())
    };
    replace().map_err(|error| unwritable(path, &error))
}

/// Keeps other threads and processes from changing files beside `path` until it is dropped.
pub fn lock_folder_of(path: &Path) -> Result<File, ConfigError> {
    let lock = || -> io::Result<File> {
        let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let handle = File::open(folder)?;
        // Some network file systems have no locks. The write is still atomic there.
        handle.lock().ok();
        Ok(handle)
    };
    lock().map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> ConfigError {
    let remedy = "Check the folder's permissions and free space.";
    ConfigError::of_file(path, format!("It cannot be saved, and is unchanged: {error}. {remedy}"))
}

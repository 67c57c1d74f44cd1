//! Contents, each in a file that is named by its hash. Any number of processes may share it.

use std::fs::{DirBuilder, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::entry::MAX_FILE_BYTES;
use crate::CheckpointError;

pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A large file is copied only while the disk has room for so many copies of it.
const SPARE_COPIES: u64 = 10;

#[derive(Clone)]
pub(in crate::local) struct Store {
    pub(super) folder: PathBuf,
}

/// A file lock, which the system releases when its process dies.
pub(super) struct Lock(pub(super) File);

impl Drop for Lock {
    /// Closing is not enough while a child that is being started has a copy of the descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Store {
    pub(in crate::local) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    pub(super) fn keep(&self, content: &[u8]) -> io::Result<blake3::Hash> {
        let hash = blake3::hash(content);
        self.write(&self.path(&hash), content)?;
        Ok(hash)
    }

    /// Keeps a file without holding it in memory.
    pub(super) fn keep_large(&self, source: &Path) -> io::Result<blake3::Hash> {
        let mut source = File::open(source)?;
        let (hash, size) = (hash_of(&mut source)?, source.metadata()?.len());
        if self.renew(&self.path(&hash), size)? {
            return Ok(hash);
        }
        let disk = rustix::fs::statvfs(&self.folder)?;
        if disk.f_bavail.saturating_mul(disk.f_frsize) < size * SPARE_COPIES {
            return Err(io::Error::other("the disk has too little room for so large a file"));
        }
        let mut copy = draft_for(&self.path(&hash))?;
        io::copy(&mut source.take(size), copy.as_file_mut())?;
        if hash_of(copy.as_file_mut())? != hash {
            return Err(io::Error::other("it changed while it was copied"));
        }
        copy.persist(self.path(&hash))?;
        Ok(hash)
    }

    /// The same content with another `salt` is another file.
    pub(in crate::local) fn keep_as_file(
        &self,
        salt: &[u8],
        content: &[u8],
    ) -> io::Result<PathBuf> {
        let path = self.path(&blake3::Hasher::new().update(salt).update(content).finalize());
        self.write(&path, content)?;
        Ok(path)
    }

    pub(super) fn keep_bundle(&self, name: &blake3::Hash, content: &[u8]) -> io::Result<()> {
        self.write(&path_in(self.bundles(), name), content)
    }

    pub(super) fn read_bundle(
        &self,
        name: &blake3::Hash,
        offset: u64,
        length: usize,
    ) -> io::Result<Vec<u8>> {
        let mut content = vec![0; length];
        File::open(path_in(self.bundles(), name))?.read_exact_at(&mut content, offset)?;
        Ok(content)
    }

    /// With another length, the next scan replaces it. Its other members can be read until then.
    pub(super) fn mark_bundle_damaged(&self, name: &blake3::Hash) -> io::Result<()> {
        File::options().append(true).open(path_in(self.bundles(), name))?.write_all(&[0])
    }

    pub(super) fn holds(&self, content: &[u8]) -> bool {
        self.path(&blake3::hash(content)).exists()
    }

    pub(super) fn read(&self, hash: &str) -> Result<Vec<u8>, CheckpointError> {
        if self.is_large(hash) {
            return Err(CheckpointError::TooLarge { megabytes: MAX_FILE_BYTES / 1_000_000 });
        }
        let mut content = Vec::new();
        self.open(hash)?.read_to_end(&mut content).map_err(|error| self.unusable(error))?;
        Ok(content)
    }

    /// Nothing is flushed when it is written, so what a power cut damaged is found out here.
    pub(super) fn open(&self, hash: &str) -> Result<File, CheckpointError> {
        let hash = blake3::Hash::from_hex(hash).map_err(|_| CheckpointError::Gone)?;
        let opened = File::open(self.path(&hash));
        match opened.and_then(|mut file| Ok((hash_of(&mut file)?, file))) {
            Ok((found, file)) if found == hash => Ok(file),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(self.unusable(error)),
            _ => Err(CheckpointError::Gone),
        }
    }

    pub(super) fn is_large(&self, hash: &str) -> bool {
        let kept = blake3::Hash::from_hex(hash).ok().and_then(|it| self.path(&it).metadata().ok());
        kept.is_some_and(|metadata| metadata.len() > MAX_FILE_BYTES)
    }

    /// Keeps pruning away for as long as it is held.
    pub(super) fn lease(&self) -> io::Result<Lock> {
        let file = self.lock_file("use.lock")?;
        file.lock_shared()?;
        Ok(Lock(file))
    }

    /// Gives nothing while a lease is held.
    pub(super) fn try_exclusive_lock(&self) -> io::Result<Option<Lock>> {
        let file = self.lock_file("use.lock")?;
        Ok(file.try_lock().is_ok().then(|| Lock(file)))
    }

    pub(super) fn restore_lock(&self) -> io::Result<Lock> {
        let file = self.lock_file("restore.lock")?;
        file.lock()?;
        Ok(Lock(file))
    }

    pub(super) fn unusable(&self, source: io::Error) -> CheckpointError {
        CheckpointError::Store { folder: self.folder.clone(), source }
    }

    pub(super) fn objects(&self) -> PathBuf {
        self.folder.join("objects")
    }

    pub(super) fn bundles(&self) -> PathBuf {
        self.folder.join("bundles")
    }

    pub(super) fn journals(&self) -> PathBuf {
        self.folder.join("journals")
    }

    fn path(&self, hash: &blake3::Hash) -> PathBuf {
        path_in(self.objects(), hash)
    }

    fn write(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        // A new file is written in place, which halves its cost.
        // Whoever finds it unfinished sees that by its length, and replaces it.
        if let Ok(mut file) = File::options().write(true).create_new(true).mode(0o600).open(path) {
            return file.write_all(content);
        }
        if !self.renew(path, content.len() as u64)? {
            let mut file = draft_for(path)?;
            file.write_all(content)?;
            file.persist(path)?;
        }
        Ok(())
    }

    /// Tells whether the whole content is there. Its time of modification is the day of its last
    /// use, which pruning goes by.
    fn renew(&self, path: &Path, size: u64) -> io::Result<bool> {
        let Some(kept) = path.metadata().ok().filter(|kept| kept.len() == size) else {
            return Ok(false);
        };
        if kept.modified()?.elapsed().is_ok_and(|age| age > DAY) {
            File::open(path)?.set_modified(SystemTime::now())?;
        }
        Ok(true)
    }

    fn lock_file(&self, name: &str) -> io::Result<File> {
        create_private_folder(&self.folder)?;
        File::options().create(true).append(true).read(true).open(self.folder.join(name))
    }
}

fn path_in(folder: PathBuf, hash: &blake3::Hash) -> PathBuf {
    let name = hash.to_hex();
    folder.join(&name[..2]).join(&name[2..])
}

fn draft_for(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    tempfile::NamedTempFile::new_in(folder).or_else(|_| {
        create_private_folder(folder)?;
        tempfile::NamedTempFile::new_in(folder)
    })
}

/// Leaves the file at its start.
fn hash_of(file: &mut File) -> io::Result<blake3::Hash> {
    file.rewind()?;
    let hash = blake3::Hasher::new().update_reader(&mut *file)?.finalize();
    file.rewind()?;
    Ok(hash)
}

pub(super) fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

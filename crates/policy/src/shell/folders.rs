//! The working directories that a command line may be in after its `cd`s, each of which may fail.

use super::word::Word;

const MAX_FOLDERS: usize = 8;
const MAX_PATH: usize = 4096;

#[derive(Clone, Debug)]
pub struct Folders {
    start: Word,
    /// The possible directories if the last command succeeded.
    current: Vec<Word>,
    /// The possible directories whether or not it succeeded.
    visited: Vec<Word>,
}

impl Folders {
    pub fn new(start: Word) -> Self {
        Self { current: vec![start.clone()], visited: vec![start.clone()], start }
    }

    pub fn current(&self) -> &[Word] {
        &self.current
    }

    pub fn change_to(&mut self, target: &Word) {
        let reached: Vec<Word> = self.current.iter().map(|folder| target.within(folder)).collect();
        self.current = self.bounded(reached.clone());
        self.visit(reached);
    }

    /// What comes next runs whether or not the commands before it succeeded.
    pub fn allow_for_failure(&mut self) {
        self.current = self.visited.clone();
    }

    /// Failures from here on fall back no further than to here, until [`Self::release`].
    pub fn checkpoint(&mut self) -> Vec<Word> {
        std::mem::replace(&mut self.visited, self.current.clone())
    }

    pub fn release(&mut self, earlier: Vec<Word>) {
        self.visit(earlier);
    }

    /// Adds the folders of another way that the last command may have gone.
    pub fn include(&mut self, other: Self) {
        self.current = self.bounded(self.current.iter().cloned().chain(other.current).collect());
        self.visit(other.visited);
    }

    fn visit(&mut self, folders: Vec<Word>) {
        let all = self.visited.iter().cloned().chain(folders).collect();
        self.visited = self.bounded(all);
    }

    /// Too many possibilities become one unknown folder.
    fn bounded(&self, folders: Vec<Word>) -> Vec<Word> {
        let mut distinct = Vec::new();
        for folder in folders {
            if !distinct.contains(&folder) {
                distinct.push(folder);
            }
        }
        if distinct.len() > MAX_FOLDERS || distinct.iter().any(|it| it.text.len() > MAX_PATH) {
            return vec![self.start.clone(), Word::computed("…").within(&self.start)];
        }
        distinct
    }
}

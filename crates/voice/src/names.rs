//! Chooses the project's names that prime the recogniser, so that it spells them as the code does.

use std::cmp::Reverse;
use std::path::Path;

/// Finds the lines that declare a name, in the usual languages.
pub const DECLARATION: &str =
    r"^\s*(export |pub |default |async )*(fn|function|def|func|class|struct|enum|trait|interface) ";

/// Whisper reads all of it before each phrase, which takes time.
const MAX_CHARS: usize = 240;
const NAME_LENGTHS: std::ops::RangeInclusive<usize> = 4..=28;

/// `declarations` holds each line that matches [`DECLARATION`], with its file.
pub fn project_names<'a>(declarations: impl Iterator<Item = (&'a Path, &'a str)>) -> String {
    let mut names: Vec<&str> = declarations
        .flat_map(|(file, line)| [file.file_stem().and_then(|stem| stem.to_str()), declared(line)])
        .flatten()
        .filter(|name| NAME_LENGTHS.contains(&name.len()))
        .collect();
    names.sort_unstable();

    // Plain words need no help, and a name that stands often is the likeliest to be said.
    let mut ranked: Vec<&[&str]> = names.chunk_by(|one, next| one == next).collect();
    ranked.sort_by_key(|same| (Reverse(is_compound(same[0])), Reverse(same.len())));
    let mut letters = 0;
    let fitting = ranked.iter().map(|same| same[0]).take_while(|name| {
        letters += name.len() + 2;
        letters <= MAX_CHARS
    });
    let list = fitting.collect::<Vec<_>>().join(", ");
    // Whisper goes on in the manner of what it is given, so this has to be a finished sentence.
    if list.is_empty() { list } else { format!("The code has {list}.") }
}

fn declared(line: &str) -> Option<&str> {
    let words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let is_keyword = |word: &str| DECLARATION.split(['(', ')', '|', ' ']).any(|part| part == word);
    words.into_iter().find(|word| !is_keyword(word))
}

fn is_compound(name: &str) -> bool {
    name.chars().skip(1).any(|letter| letter.is_uppercase() || matches!(letter, '_' | '-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compound_and_frequent_names_come_first() {
        let declarations = [
            ("src/total.ts", "export function cartTotal(lines) {"),
            ("src/TeaCard.tsx", "export default function TeaCard() {"),
            ("src/lib.rs", "    pub async fn run() {"),
        ];
        let names = project_names(declarations.iter().map(|&(file, line)| (Path::new(file), line)));
        assert_eq!(names, "The code has TeaCard, cartTotal, total.");
    }
}

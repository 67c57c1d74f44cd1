//! `sed -n 10,20p` is how models read part of a file, but sed can also write and run things.

use std::str::Chars;

use super::Usage;
use super::arguments::Arguments;
use super::programs::Effect;
use super::word::Word;

/// Addresses, and the commands and flags that only print, skip or stop.
const HARMLESS: &str = "0123456789,;$!+~{} \npdqnNgiI=";

pub fn effect(words: &[Word]) -> Effect {
    let arguments = Arguments::parse(words, "-e -f -l --expression --file");
    let mut files = arguments.operands.clone();
    let mut scripts = arguments.values("-e --expression");
    if !arguments.has("-e -f --expression --file") && !files.is_empty() {
        scripts.push(files.remove(0).clone());
    }
    let in_place = arguments.has("-i -I --in-place");
    let only_prints = !in_place
        && !arguments.has("-f --file")
        && !words.iter().any(Word::is_computed)
        && scripts.iter().all(|script| only_prints(&script.text));
    Effect::read_only_if(only_prints)
        .using(files, if in_place { Usage::Write } else { Usage::Read })
}

fn only_prints(script: &str) -> bool {
    let mut rest = script.chars();
    while let Some(command) = rest.next() {
        let harmless = match command {
            '/' => skip_part(&mut rest, '/'),
            's' => rest
                .next()
                .is_some_and(|end| skip_part(&mut rest, end) && skip_part(&mut rest, end)),
            other => HARMLESS.contains(other),
        };
        if !harmless {
            return false;
        }
    }
    true
}

/// Returns false if the part has no end, or if versions of sed disagree on it, as with `[/]`.
fn skip_part(rest: &mut Chars<'_>, end: char) -> bool {
    let mut in_brackets = false;
    while let Some(character) = rest.next() {
        match character {
            '\\' => {
                rest.next();
            }
            _ if character == end => return !in_brackets,
            '[' => in_brackets = true,
            ']' => in_brackets = false,
            _ => {}
        }
    }
    false
}

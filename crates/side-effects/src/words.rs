//! The words by which prompts, pages and code are matched.

use std::collections::HashSet;

/// In lower case and in the singular. `todoList` and `todo-list` are both two words.
pub(crate) fn words(text: &str) -> Vec<String> {
    plain_words(text).into_iter().map(singular).collect()
}

pub(crate) fn plain_words(text: &str) -> Vec<String> {
    let (mut all, mut word, mut was_small) = (Vec::new(), String::new(), false);
    for letter in text.chars().chain([' ']) {
        let begins_word = was_small && letter.is_uppercase();
        if (!letter.is_alphanumeric() || begins_word) && !word.is_empty() {
            all.push(std::mem::take(&mut word));
        }
        if letter.is_alphanumeric() {
            word.extend(letter.to_lowercase());
        }
        was_small = letter.is_lowercase();
    }
    all
}

fn singular(mut word: String) -> String {
    if word.len() > 3 && word.ends_with('s') && !word.ends_with("ss") {
        word.pop();
    }
    word
}

pub(crate) fn word_set(text: &str) -> HashSet<String> {
    words(text).into_iter().collect()
}

pub(crate) fn is_number(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_digit())
}

pub(crate) fn has_phrase(text: &[String], phrase: &[String]) -> bool {
    !phrase.is_empty() && text.windows(phrase.len()).any(|part| part == phrase)
}

/// The words of `text` that `other` has less often.
pub(crate) fn words_beyond(text: &str, other: &str) -> Vec<String> {
    let mut others = plain_words(other);
    let mut own = plain_words(text);
    own.retain(|word| {
        others.iter().position(|it| it == word).map(|at| others.swap_remove(at)).is_none()
    });
    own
}

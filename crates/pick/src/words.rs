//! Text in the forms that are compared, in which a source and its page agree.

/// Keeps letters and digits, in lower case, since templates change spaces, quotes and case. A text
/// that has neither, such as `×`, keeps its symbols.
pub fn fold(text: &str) -> String {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    let folded: String = letters.flat_map(char::to_lowercase).collect();
    if folded.is_empty() { text.split_whitespace().collect() } else { folded }
}

/// The runs of letters and digits.
pub fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty())
}

/// The words in lower case. `firstName` and `first_name` both give `first` and `name`.
pub fn words(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for run in runs(text) {
        let mut word = String::new();
        let mut follows_lower_case = false;
        for c in run.chars() {
            if c.is_uppercase() && follows_lower_case {
                found.push(std::mem::take(&mut word));
            }
            follows_lower_case = c.is_lowercase();
            word.extend(c.to_lowercase());
        }
        found.push(word);
    }
    found
}

/// An FNV-1a hash that ignores the case of ASCII letters.
pub fn hash(word: &str) -> u32 {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    word.bytes().map(|byte| byte.to_ascii_lowercase()).fold(0x811c_9dc5, step)
}

/// Whether a word is in a list that is separated by spaces.
pub fn is_one_of(word: &str, list: &str) -> bool {
    list.split(' ').any(|other| other == word)
}

/// Why an edit was not made. A model reads the message, so it names the next step.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("the text to replace is empty. Give the text as it stands in the file")]
    NothingToFind,
    #[error("the old and the new text are the same, so there is nothing to change")]
    NoChange,
    #[error("the text to replace was not found. {}", advice(.nearest))]
    NotFound {
        /// The most similar lines, numbered.
        nearest: Option<String>,
    },
    #[error(
        "the text to replace stands in more than one place (lines {}). \
         Include more of the lines around the one that you mean",
        listed(.lines)
    )]
    Ambiguous {
        /// The line numbers of the first few matches, counted from 1.
        lines: Vec<usize>,
    },
    #[error(
        "the file is not UTF-8, so its encoding is unknown and the non-ASCII {0:?} cannot be \
         added. Use ASCII or an escape, or have the file converted to UTF-8 first"
    )]
    NotUtf8(char),
    #[error("two of the changes overlap at line {0}. Join them into one")]
    Overlap(usize),
    #[error("replacing all {count} places would add more than {megabytes} MB to the file")]
    TooMuch { count: usize, megabytes: usize },
    #[error("hunk {number}: {cause}")]
    InHunk { number: usize, cause: Box<EditError> },
}

fn advice(nearest: &Option<String>) -> String {
    match nearest {
        Some(lines) => {
            format!("Copy it exactly, without line numbers. The nearest lines:\n{lines}")
        }
        None => "Nothing in the file is like it. Read the file again".to_owned(),
    }
}

fn listed(lines: &[usize]) -> String {
    lines.iter().map(usize::to_string).collect::<Vec<_>>().join(", ")
}

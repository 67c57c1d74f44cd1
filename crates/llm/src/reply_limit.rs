//! Reads from a refusal how long a reply the model or the account allows.

/// A lower limit would cut most replies short.
const MIN_LIMIT: u32 = 1024;
const NAMES_THE_LIMIT: [&str; 4] =
    ["max_tokens", "max_completion_tokens", "max_output_tokens", "can only afford"];

/// The limit to try in place of `asked`. Each is at least a tenth lower, so the search ends.
pub(crate) fn lowered(said: &str, asked: u32) -> Option<u32> {
    let said = said.to_lowercase();
    let allowed = match number_after(&said, "limit ").zip(number_after(&said, "requested ")) {
        // Groq counts the prompt and the reply's limit against the plan's tokens per minute.
        Some((limit, requested)) => asked.checked_sub(requested.checked_sub(limit)?)?,
        None if NAMES_THE_LIMIT.iter().any(|name| said.contains(name)) => {
            numbers(&said).filter(|number| *number < asked).max()?
        }
        None => return None,
    };
    Some(allowed.min(asked - asked / 10)).filter(|limit| *limit >= MIN_LIMIT)
}

fn number_after(text: &str, word: &str) -> Option<u32> {
    let (_, rest) = text.rsplit_once(word)?;
    rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter_map(|word| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_providers_words_give_the_limit() {
        let cases = [
            ("HTTP 402: You requested up to 32000 tokens, but can only afford 27342.", Some(27342)),
            ("HTTP 402: You requested up to 32000 tokens, but can only afford 90.", None),
            ("HTTP 413: on tokens per minute (TPM): Limit 8000, Requested 36000", Some(4000)),
            ("HTTP 413: on tokens per minute (TPM): Limit 8000, Requested 45000", None),
            ("HTTP 400: max_tokens: 32000 > 8192, the most for claude-3-5-20241022", Some(8192)),
            ("HTTP 400: the valid range of max_tokens is [1, 31999]", Some(28800)),
            ("HTTP 400: Use 'max_completion_tokens' instead of 'max_tokens'", None),
            ("HTTP 400: image 2048 is damaged", None),
        ];
        for (said, limit) in cases {
            assert_eq!(lowered(said, 32_000), limit, "{said}");
        }
    }
}

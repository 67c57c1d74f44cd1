//! A `.env` file with its secrets taken out.

use std::ops::Range;

use super::Secret;
use super::classify::{is_placeholder, key_prefix, random_tokens, secret_parts, url_passwords};
use super::parse::{Assignment, EnvVariable, Syntax, parse_env};

const PLACEHOLDER: &str = "withheld";
/// What a key in a comment is called, where it has no name.
const IN_COMMENT: &str = "comment";
/// A shorter line of a longer secret, such as a brace, tells nothing.
const MIN_LINE: usize = 8;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Redacted {
    /// As many bytes as the file, with stand-ins for its secrets and blanks for its comments.
    pub text: String,
    /// The variables that have a stand-in.
    pub withheld: Vec<String>,
    /// The file's secrets, including those in comments.
    pub secrets: Vec<Secret>,
}

pub fn redact_env(text: &str) -> Redacted {
    let Syntax { assignments, comments } = Syntax::of(text);
    let variables = parse_env(text);
    let mut redacted = Redacted { text: text.to_owned(), ..Redacted::default() };
    for (assignment, parts) in assignments.iter().zip(parts_of_all(text, &assignments, &variables))
    {
        for part in parts {
            let written = &text[part.clone()];
            redacted.text.replace_range(part, &placeholder_for(written));
            redacted.add(assignment.name, &assignment.evaluate(written, &variables));
            redacted.add(assignment.name, written);
            // Node's dotenv ends a value at any `#`.
            if let Some((start, _)) = written.split_once('#').filter(|it| it.0.len() >= MIN_LINE) {
                redacted.add(assignment.name, start);
            }
            if !redacted.withheld.iter().any(|name| name == assignment.name) {
                redacted.withheld.push(assignment.name.to_owned());
            }
        }
        // A line of Base64 that ends in `=` reads as a name.
        if text[assignment.value.clone()].trim_matches('=').is_empty()
            && !assignment.name.contains('_')
        {
            redacted.hide_if_key(text, assignment);
        }
    }
    for comment in comments {
        redacted.add_from_comment(&text[comment.clone()]);
        redacted.text.replace_range(comment.clone(), &blank(comment.len()));
    }
    let settings = parse_env(&redacted.text);
    for secret in &mut redacted.secrets {
        secret.is_common |= settings.iter().any(|setting| setting.value == secret.value);
    }
    redacted
}

impl Redacted {
    /// Adds a secret line by line, so that a masked text keeps its line numbers.
    fn add(&mut self, name: &str, value: &str) {
        let escaped_lines = value.contains("-----").then(|| value.replace("\\n", "\n"));
        let value = escaped_lines.as_deref().unwrap_or(value).trim();
        let is_one_line = !value.contains('\n');
        for line in value.lines().map(str::trim) {
            let tells = is_one_line || line.len() >= MIN_LINE && !line.starts_with("-----");
            if tells && !self.secrets.iter().any(|known| known.value == line) {
                self.secrets.push(Secret::new(name, line));
            }
        }
        // A program prints one field of a JSON key, or the password of a URL, by itself.
        if value.starts_with('{') || value.contains("://") {
            for part in secret_parts("", value).into_iter().filter(|it| it.len() < value.len()) {
                self.add_unless_placeholder(name, &value[part]);
            }
        }
    }

    fn add_unless_placeholder(&mut self, name: &str, value: &str) {
        if !is_placeholder(name, value) && !value.starts_with("${") {
            self.add(name, value);
        }
    }

    /// People keep their old keys, and those for production, in comments.
    fn add_from_comment(&mut self, comment: &str) {
        let comment = comment.trim_start_matches(['#', ' ', '\t']);
        if let Some(assignment) = Assignment::at(comment, 0).filter(|_| comment.contains('=')) {
            let value = &comment[assignment.value];
            for part in secret_parts(assignment.name, value) {
                self.add_unless_placeholder(assignment.name, &value[part]);
            }
            return;
        }
        for part in [url_passwords(comment), random_tokens(comment)].concat() {
            self.add_unless_placeholder(IN_COMMENT, &comment[part]);
        }
    }

    fn hide_if_key(&mut self, text: &str, assignment: &Assignment<'_>) {
        let Assignment { name, value, .. } = assignment;
        if !random_tokens(name).is_empty()
            && let Some(start) = text[..value.start].rfind(name)
        {
            self.text.replace_range(start..start + name.len(), &blank(name.len()));
            self.add(IN_COMMENT, name);
        }
    }
}

/// For each assignment, where in the text its secrets stand.
fn parts_of_all(
    text: &str,
    assignments: &[Assignment<'_>],
    variables: &[EnvVariable],
) -> Vec<Vec<Range<usize>>> {
    // The assignments are read backwards, since what a password refers to is a secret under any
    // name.
    let mut referred_to = Vec::new();
    let mut all = Vec::new();
    for assignment in assignments.iter().rev() {
        let value = &text[assignment.value.clone()];
        let mut parts = secret_parts(assignment.name, value);
        if referred_to.contains(&assignment.name) {
            parts = std::iter::once(0..value.len()).collect();
        }
        let mut found: Vec<Range<usize>> = Vec::new();
        for mut part in parts {
            if let Some(reference) = assignment.reference(&value[part.clone()], variables) {
                referred_to.push(reference.name);
                part = part.end - 1 - reference.fallback.len()..part.end - 1;
            }
            if !is_placeholder(assignment.name, &value[part.clone()]) {
                found.push(assignment.value.start + part.start..assignment.value.start + part.end);
            }
        }
        all.push(found);
    }
    all.reverse();
    all
}

/// A fake value of the secret's length and kind, so that an app which checks its settings still
/// starts.
pub(super) fn placeholder_for(secret: &str) -> String {
    if secret.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
        return secret.replace(|letter| letter != '-', "0");
    }
    if secret.starts_with('{') && secret.len() > 1 {
        return format!("{{{}}}", " ".repeat(secret.len() - 2));
    }
    let prefix = key_prefix(secret);
    let length = secret.trim_end_matches('=').len();
    let word = if length >= prefix.len() + PLACEHOLDER.len() { PLACEHOLDER } else { "" };
    format!("{:x<length$}{}", format!("{prefix}{word}"), &secret[length..])
}

fn blank(length: usize) -> String {
    format!("{:length$}", "#")
}

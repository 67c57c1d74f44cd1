//! Finds the errors in what compilers, linters and test runners print.

use std::sync::LazyLock;

use porthole_protocol::GateProblem;
use regex::{Captures, Regex};

const MAX_PROBLEMS: usize = 40;
const MAX_MESSAGE_CHARS: usize = 400;
/// No tool prints an error on a longer line, and bundles of code would only slow the search.
const MAX_LINE_BYTES: usize = 4000;

/// What a line of output holds. Many tools spread one error over several lines.
#[derive(Clone, Copy)]
enum LineKind {
    Everything,
    /// The message of an error whose place follows.
    Message,
    /// Like `Message`, but only the first of several such lines counts.
    FirstMessage,
    /// The place of the message before it.
    Location,
    /// The file of the errors that follow.
    File,
    /// An error in the file that was named before.
    LineAndMessage,
    /// The place of an error whose message follows.
    LocationFirst,
    /// What follows is no error.
    Warning,
}

/// The first pattern that matches a line decides.
const PATTERNS: &[(LineKind, &str)] = &[
    // tsc
    (LineKind::Everything, r"^(?<file>\S.*?)\((?<line>\d+),\d+\): error (?<message>.+)"),
    (LineKind::Everything, r"^(?<file>\S.*?):(?<line>\d+):\d+ - error (?<message>.+)"),
    // rustc, and a failed Rust test
    (LineKind::Warning, r"^warning\b"),
    (LineKind::Message, r"^error(?:\[\w+\])?: (?<message>.+)"),
    (LineKind::Location, r"^\s*--> (?<file>.+?):(?<line>\d+):\d+$"),
    (LineKind::LocationFirst, r"^thread .* panicked at (?<file>.+?):(?<line>\d+):\d+:$"),
    // pytest
    (LineKind::FirstMessage, r"^E +(?<message>\S.*)"),
    (LineKind::Location, r"^(?<file>\S.*?\.py):(?<line>\d+): \w+$"),
    // vitest
    (LineKind::Message, r"^(?<message>\w*Error: .+)"),
    (LineKind::Location, r"^ ❯ (?:\S+ )?(?<file>\S+?):(?<line>\d+):\d+$"),
    // ESLint
    (LineKind::File, r"^(?<file>(?:/|\w:\\)[^:]*\.\w+)$"),
    (LineKind::LineAndMessage, r"^\s+(?<line>\d+):\d+\s+error\s+(?<message>.+)"),
    // gcc, go, ruff, mypy and most others
    (LineKind::Warning, r"^\S+:\d+(?::\d+)?: (?:warning:|note:|in \S+$)"),
    (
        LineKind::Everything,
        r"^(?<file>[^\s:]+\.\w+):(?<line>\d+)(?::\d+)?: (?:error: )?(?<message>\S.*)",
    ),
];

static COMPILED: LazyLock<Vec<(LineKind, Regex)>> = LazyLock::new(|| {
    let compile = |(tells, pattern): &(LineKind, &str)| {
        (*tells, Regex::new(pattern).expect("the patterns are constant and tested"))
    };
    PATTERNS.iter().map(compile).collect()
});

/// The first errors, each once. Paths under `root` are made relative to it.
pub fn find_problems(output: &str, root: &str) -> Vec<GateProblem> {
    let mut reader = Reader::default();
    let mut problems = Vec::new();
    for line in output.lines().filter(|line| line.len() <= MAX_LINE_BYTES) {
        let Some(found) = reader.read(line.trim_end()) else {
            continue;
        };
        let problem = tidied(found, root);
        if !problems.contains(&problem) {
            problems.push(problem);
        }
        if problems.len() == MAX_PROBLEMS {
            break;
        }
    }
    problems
}

#[derive(Default)]
struct Reader {
    message: Option<String>,
    file: Option<String>,
    awaiting_message: Option<GateProblem>,
}

impl Reader {
    fn read(&mut self, text: &str) -> Option<GateProblem> {
        if let Some(place) = self.awaiting_message.take() {
            return Some(GateProblem { message: text.to_owned(), ..place });
        }
        let (tells, parts) = classify(text)?;
        let part = |name| parts.name(name).map(|part| part.as_str().to_owned());
        let line = part("line").and_then(|digits| digits.parse().ok());
        let problem = |file, message| GateProblem { file, line, message };
        match tells {
            LineKind::Everything => return Some(problem(part("file")?, part("message")?)),
            LineKind::Location => return Some(problem(part("file")?, self.message.take()?)),
            LineKind::LineAndMessage => return Some(problem(self.file.clone()?, part("message")?)),
            LineKind::LocationFirst => {
                self.awaiting_message = Some(problem(part("file")?, String::new()))
            }
            LineKind::Message => self.message = part("message"),
            LineKind::FirstMessage => self.message = self.message.take().or(part("message")),
            LineKind::File => self.file = part("file"),
            LineKind::Warning => self.message = None,
        }
        None
    }
}

fn classify(line: &str) -> Option<(LineKind, Captures<'_>)> {
    COMPILED.iter().find_map(|(tells, pattern)| Some((*tells, pattern.captures(line)?)))
}

fn tidied(problem: GateProblem, root: &str) -> GateProblem {
    let inside = problem.file.strip_prefix(root).and_then(|rest| rest.strip_prefix(['/', '\\']));
    let file = inside.unwrap_or(&problem.file).trim_start_matches("./").to_owned();
    let words: Vec<&str> = problem.message.split_whitespace().collect();
    let message = words.join(" ").chars().take(MAX_MESSAGE_CHARS).collect();
    GateProblem { file, line: problem.line, message }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(output: &str) -> Vec<String> {
        find_problems(output, "/shop").iter().map(ToString::to_string).collect()
    }

    /// Each file holds what the tool really printed, with only the project's path changed.
    #[test]
    fn understands_each_tool() {
        let cases: [(&str, &[&str]); 6] = [
            (
                include_str!("../tests/gate-output/rustc.txt"),
                &[
                    "src/main.rs:3: mismatched types",
                    "src/main.rs:4: cannot find function `brew` in this scope",
                ],
            ),
            (
                include_str!("../tests/gate-output/rust-test.txt"),
                &["src/lib.rs:4: assertion `left == right` failed"],
            ),
            (
                include_str!("../tests/gate-output/tsc.txt"),
                &[
                    "src/total.ts:1: TS2322: Type 'string' is not assignable to type 'number'.",
                    "src/total.ts:2: TS2304: Cannot find name 'brew'.",
                ],
            ),
            (
                include_str!("../tests/gate-output/eslint.txt"),
                &[
                    "src/cart.js:2: 'brew' is not defined no-undef",
                    "src/cart.js:2: Unexpected 'debugger' statement no-debugger",
                ],
            ),
            (
                include_str!("../tests/gate-output/pytest.txt"),
                &["test_cart.py:5: assert 7 == 14", "test_cart.py:8: KeyError: 'sencha'"],
            ),
            (
                include_str!("../tests/gate-output/vitest.txt"),
                &[
                    "src/total.test.js:5: AssertionError: expected 7 to be 14 // Object.is equality",
                    "src/total.test.js:2: TypeError: no price",
                ],
            ),
        ];
        for (output, expected) in cases {
            assert_eq!(found(output), expected);
            assert_eq!(found(&output.replace('\n', "\r\n")), expected);
        }
    }

    #[test]
    fn understands_the_usual_form_and_bounds_a_flood() {
        let output =
            "a.c:1:2: warning: unused\n./b.c:3:1: error: no heron\nb.c:3:1: error: no heron";
        assert_eq!(found(output), ["b.c:3: no heron"]);
        let flood: String = (1..1000).map(|line| format!("a.py:{line}: error: no\n")).collect();
        assert_eq!(found(&flood).len(), MAX_PROBLEMS);
    }
}

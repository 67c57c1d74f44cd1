//! Tells from a command's last output that it wanted a terminal or an answer.

use porthole_workspace::Ending;

pub const HAND_OVER: &str = "It seems to need a terminal or input, and has neither. Give it the \
    answers by flags if it takes them. Otherwise call handover with {\"command\": …, \"reason\": …}, \
    which asks the user to run it in their terminal.";

const LAST_LINES: usize = 12;

/// What programs say when they miss a terminal, in lower case.
const COMPLAINTS: [&str; 20] = [
    "not a tty",
    "not a terminal",
    "not to a terminal",
    "no tty",
    "/dev/tty",
    "a terminal is required",
    "a password is required",
    "terminal prompts disabled",
    "requires a tty",
    "non-interactive",
    "not interactive",
    "interactive terminal",
    "inappropriate ioctl for device",
    "eof when reading a line",
    "raw mode is not supported",
    "err_tty_init_failed",
    "force closed the prompt",
    "host key verification failed",
    "permission denied, please try again",
    "no new privileges",
];

const CHOICES: [&str; 6] = ["[y/n]", "(y/n)", "[yes/no]", "(yes/no", "(y)", "use arrow keys"];

/// How prompt libraries begin a question that is still open.
const QUESTION_MARKS: [&str; 2] = ["? ", "◆ "];

pub fn is_missed(output: &str, ending: Ending) -> bool {
    let lines = output.lines().rev().filter(|line| !line.trim().is_empty());
    let lines: Vec<String> = lines.take(LAST_LINES).map(str::to_lowercase).collect();
    let shows = |signs: &[&str]| lines.iter().any(|it| signs.iter().any(|sign| it.contains(sign)));
    // A prompt leaves the cursor on its line.
    let is_at_prompt = output.ends_with([' ', ':', '?', '>', '›', ']']);
    let is_at_question =
        lines.iter().any(|line| QUESTION_MARKS.iter().any(|mark| line.starts_with(mark)));
    match ending {
        // A scaffolder takes the end of its input for a cancellation, and reports no error.
        Ending::Exited(0) => is_at_question && (shows(&["●", "❯", "›", "└"]) || shows(&CHOICES)),
        Ending::Exited(_) | Ending::TimedOut => {
            is_at_prompt || is_at_question || shows(&COMPLAINTS) || shows(&CHOICES)
        }
        Ending::Cancelled | Ending::Flooded => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_a_missed_prompt_from_another_failure() {
        let cases = [
            ("sudo: a terminal is required to read the password\n", Ending::Exited(1), true),
            ("Do you want to continue? [Y/n] Abort.\n", Ending::Exited(1), true),
            ("Name: \nEOFError: EOF when reading a line\n", Ending::Exited(1), true),
            ("package name: (shop) ", Ending::Exited(1), true),
            ("Enter the code: ", Ending::TimedOut, true),
            ("│\n◆  Project name:\n│  vite-project\n└\n", Ending::Exited(0), true),
            ("? notes.txt\n", Ending::Exited(0), false),
            ("README: it is not a tty\n", Ending::Exited(0), false),
            ("Failed tests:\n", Ending::Exited(1), false),
            ("", Ending::TimedOut, false),
        ];
        for (output, ending, expected) in cases {
            assert_eq!(is_missed(output, ending), expected, "{output}");
        }
    }
}

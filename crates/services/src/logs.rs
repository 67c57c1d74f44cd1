//! What a server's log says.

const LAST_LINES: usize = 20;
const LAST_BYTES: usize = 2000;
const ERROR_LINES: usize = 30;
const ERROR_BYTES: usize = 3000;

/// The last lines of a log, without library frames, which would push the cause out of sight.
pub fn last_lines(output: &str) -> String {
    let lines: Vec<&str> = output.trim().lines().filter(|line| !line.trim().is_empty()).collect();
    let lines = without_library_frames(&lines);
    let last = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
    last[last.ceil_char_boundary(last.len().saturating_sub(LAST_BYTES))..].to_owned()
}

/// The end of a message about a command that failed.
pub(crate) fn quoted(output: &str) -> String {
    match last_lines(output) {
        last if last.is_empty() => "It printed nothing.".to_owned(),
        last => format!("Its last lines:\n{last}"),
    }
}

pub(crate) fn says_port_is_taken(output: &str) -> bool {
    regex!(r"(?i)EADDRINUSE|already in use|port \d+ is in use").is_match(&last_lines(output))
}

/// The tracebacks, compile errors and failed requests in a stretch of a log.
pub(crate) fn errors(output: &str) -> Option<String> {
    let mut kept: Vec<&str> = Vec::new();
    let mut is_in_error = false;
    for line in output.lines().filter(|line| !line.trim().is_empty()) {
        let is_in_traceback = is_in_error && kept.last().is_some_and(|last| is_python_frame(last));
        let goes_on = is_in_error && line.starts_with([' ', '\t', '>']);
        is_in_error = match status_of_request(line) {
            Some(status) => status >= 500,
            None => goes_on || is_in_traceback || is_error(line),
        };
        if is_in_error && kept.last() != Some(&line) {
            kept.push(line);
        }
    }
    let text = without_library_frames(&kept).join("\n");
    let shortened = porthole_text::ends(&text, ERROR_LINES, ERROR_BYTES).map(|ends| {
        format!("{}\n[{} lines left out]\n{}", ends.head.trim_end(), ends.omitted_lines, ends.tail)
    });
    (!text.is_empty()).then(|| shortened.unwrap_or(text))
}

/// A line of an access log is judged by its status alone, since a path may hold any word.
fn status_of_request(line: &str) -> Option<u16> {
    let request = regex!(
        r#"(?:\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) /\S*(?: HTTP/[\d.]+)?"?(?: -)?|^Completed) ([1-5]\d\d)\b"#
    );
    request.captures(line)?[1].parse().ok()
}

fn is_error(line: &str) -> bool {
    let sign = regex!(
        r"(?x)
        Traceback\ \(most\ recent | (Error|Exception)(:|\ [(\[]|\ in\ |\ on\ |$)
        | \b(ERROR|FATAL|CRITICAL)\b | \berror(:|\ TS\d|\[) | \[error\] | ⨯ | ✘
        | (?i:internal\ server\ error | failed\ to\ compile | module\ not\ found | fatal\ error)
        | \bpanic(:|ked\ at) | ^\[Porthole\ refused | is\ allowed,\ but\ cannot\ be\ reached"
    );
    sign.is_match(line)
}

/// The line after Python's frames names the exception, whatever that is called.
fn is_python_frame(line: &str) -> bool {
    line.starts_with("    ") && !line.trim_start().starts_with("at ")
}

/// A framework's frames are most of a traceback, and would crowd out the project's own.
fn without_library_frames<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let library = regex!(
        r#"^[\s|]*(File "|at ).*(site-packages/|dist-packages/|/lib/python3|node_modules/|node:|<frozen )"#
    );
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '|']).len();
    let mut skipped_depth = None;
    let mut kept = Vec::new();
    for line in lines {
        if library.is_match(line) {
            skipped_depth = Some(depth(line));
        } else if skipped_depth.is_none_or(|skipped| depth(line) <= skipped) {
            skipped_depth = None;
            kept.push(*line);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_traceback_keeps_the_projects_frames_and_its_exception() {
        let log = r#"INFO:     127.0.0.1:4 - "GET /items HTTP/1.1" 500 Internal Server Error
Traceback (most recent call last):
  File "/app/.venv/lib/python3.14/site-packages/starlette/routing.py", line 7, in app
    await handle()
  File "/app/items.py", line 3, in read
    return shop.find(id)
shop.NotFound: 4
INFO:     127.0.0.1:4 - "GET /ok HTTP/1.1" 200 OK
"#;
        let wanted = [0, 1, 4, 5, 6].map(|number| log.lines().nth(number).unwrap()).join("\n");
        assert_eq!(errors(log), Some(wanted));
    }

    #[test]
    fn the_last_lines_reach_back_to_the_cause() {
        let frames = "    at Module._load (node:internal/modules/cjs/loader:1:2)\n".repeat(30);
        let log = format!("Error: Cannot find module 'tea'\n{frames}\nNode.js v20\n");
        assert_eq!(last_lines(&log), "Error: Cannot find module 'tea'\nNode.js v20");
    }

    #[test]
    fn tells_errors_from_chatter() {
        for line in [
            "TypeError: x is not a function",
            "9:41:02 AM [vite] Internal server error: Failed to resolve import",
            " GET /cart 500 in 31ms",
            "[Porthole refused the connection to fonts.example:443. The user refused.]",
            "Completed 500 Internal Server Error in 4ms",
            "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
        ] {
            assert_eq!(errors(line).as_deref(), Some(line));
        }
        for line in [
            r#"127.0.0.1 - - [1/Jan] "GET /TypeError.html HTTP/1.1" 200 500"#,
            r#"127.0.0.1 - - [1/Jan] "GET /favicon.ico HTTP/1.1" 404 -"#,
            "Found 0 errors. Watching for file changes.",
            "9:41:02 AM [vite] hmr update /src/NetworkError.tsx",
            "  ready in 500 ms",
        ] {
            assert_eq!(errors(line), None, "{line}");
        }
    }
}

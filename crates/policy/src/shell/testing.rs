//! Which commands run a project's tests, and which only serve another command on their line.

use super::arguments::Arguments;
use super::word::{Word, listed};

const TEST_RUNNERS: &str = "pytest py.test unittest nose2 tox nox behave jest vitest mocha ava tap \
    jasmine karma rspec cucumber phpunit pest paratest ctest gotestsum bats";
/// These programs run tests by a subcommand, a script or a target.
const WITH_TEST_TASKS: &str = "npm pnpm yarn bun deno turbo nx lerna ng playwright react-scripts \
    cargo go dotnet swift dart flutter zig mix mvn mvnw gradle gradlew sbt make just task rake \
    rails artisan composer manage.py django-admin django flask hatch pdm poe";
/// These programs run the command that follows, or that follows `run` or `exec`.
const LAUNCHERS: &str = "npx bunx pnpx uvx cross-env dotenv c8 nyc xvfb-run python python3 py php \
    ruby bash sh zsh";
const LAUNCHERS_BY_SUBCOMMAND: &str = "npm pnpm yarn bun uv poetry pipenv pdm hatch rye bundle \
    composer coverage";
const LAUNCHING: &str = "run exec x run-script";
/// The options of the programs above that take a value.
const VALUED: &str = "-C -F -W -X --cwd --dir --directory --env-file --extra --filter --group \
    --package --prefix --project --python --source --with --workspace";

/// These commands pass output on in whole lines, or only prepare the shell.
const HELPERS: &str = "cd pushd popd export set true echo cat head tail grep egrep fgrep wc sort \
    uniq tee ls pwd env time timeout nice";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Test,
    Helper,
    Git,
    Other,
}

pub fn role(words: &[Word]) -> Role {
    let program = words[0].program();
    let activates = listed("source .", &program)
        && words.get(1).is_some_and(|file| file.text.ends_with("bin/activate"));
    // The commands in its script are judged like the others.
    let is_shell = listed("sh bash", &program) && Arguments::leading(&words[1..], "-o").0.has("-c");
    if activates || is_shell || listed(HELPERS, &program) && !words[0].text.contains('/') {
        Role::Helper
    } else if program == "git" {
        Role::Git
    } else if runs_tests(words) {
        Role::Test
    } else {
        Role::Other
    }
}

fn runs_tests(mut words: &[Word]) -> bool {
    while let Some((first, rest)) = words.split_first() {
        let program = first.program();
        if listed(TEST_RUNNERS, &program) || is_test_script(&first.text) {
            return true;
        }
        let valued = match program.as_str() {
            "npm" => format!("{VALUED} -w"),
            "dotenv" => format!("{VALUED} -e -f"),
            _ => VALUED.to_owned(),
        };
        let (options, operands) = Arguments::leading(rest, &valued);
        let next = operands.first().map_or("", |word| word.text.as_str());
        let is_launcher = listed(LAUNCHERS, &program) || program.starts_with("python3.");
        words = match program.as_str() {
            "node" | "tsx" => return options.has("--test"),
            "cypress" | "nextest" => return next == "run",
            _ if is_launcher && options.has("-c") => return false,
            _ if is_launcher => without_assignments(operands),
            _ if listed(WITH_TEST_TASKS, &program) && names_test_task(operands) => return true,
            _ if listed(LAUNCHERS_BY_SUBCOMMAND, &program) && listed(LAUNCHING, next) => {
                Arguments::leading(&operands[1..], VALUED).1
            }
            "pnpm" | "yarn" | "cargo" => operands,
            _ => return false,
        };
    }
    false
}

/// `test`, `run test:unit` or `workspace api test`.
fn names_test_task(operands: &[Word]) -> bool {
    let rest = match operands {
        [first, _, rest @ ..] if first.text == "workspace" => rest,
        rest => rest,
    };
    let rest = match rest {
        [first, rest @ ..] if listed("run run-script task clean", &first.text) => {
            Arguments::leading(rest, VALUED).1
        }
        rest => rest,
    };
    let task = rest.first().map_or("", |word| word.text.as_str());
    listed("t spec", task) || task.split([':', '-', '_']).any(|part| listed("test tests e2e", part))
}

/// `scripts/test.sh`, `./run_tests.sh` or `bin/test`, but not a scratch file such as `test.py`.
fn is_test_script(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let (stem, extension) = name.split_once('.').unwrap_or((name, ""));
    let is_script = listed("sh bash", extension) || extension.is_empty() && name != path;
    let is_of_tests = stem.split(['-', '_']).any(|part| listed("test tests", part));
    let is_in_project = !path.starts_with(['/', '~']) && !path.contains("/../");
    let is_suite = listed("runtests run_tests", stem) || name == "tests.py";
    is_in_project && (is_script && is_of_tests || is_suite)
}

fn without_assignments(words: &[Word]) -> &[Word] {
    &words[words.iter().take_while(|word| word.text.contains('=')).count()..]
}

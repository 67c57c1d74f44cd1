//! The first replay: which of the project's functions run in which step.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, LazyLock};
use std::time::{SystemTime, UNIX_EPOCH};

use porthole_cdp::domains::debugger::{EventScriptParsed, GetScriptSourceParams};
use porthole_cdp::domains::profiler::{self, StartPreciseCoverageParams};
use porthole_cdp::domains::runtime::ScriptId;
use porthole_cdp::{Listener, Session};
use porthole_pick::{PageScript, ScriptMap, ScriptMapper, ScriptPosition, SourceLine};
use porthole_protocol::{ProofAction, ProofStep, SourcePlace};
use regex::Regex;
use serde::Deserialize;

use super::debugger::Debugger;
use super::element::watch_writes;
use crate::Result;
use crate::page::Page;

const MAX_SCRIPTS: usize = 600;
/// The names in a longer function are read from its start only.
const MAX_FUNCTION_LENGTH: usize = 20_000;

static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:this\.)?[A-Za-z_$][\w$]*").expect("a valid pattern"));
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:import |\} from )").expect("a valid pattern"));
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:export )?(?:const|let|var) ([\w$]+)\b[^=]*=").expect("a valid pattern")
});

#[derive(Default)]
pub(super) struct Survey {
    watched: Option<(Debugger, Listener<ParsedScript>)>,
    /// The steps that do something. An expectation's time counts for the action before it.
    pub actions: Vec<Action>,
    scripts: Vec<ParsedScript>,
    /// By a script's hash and a range, each function's name and its calls in each step.
    counts: HashMap<String, Counts>,
}

type Counts = BTreeMap<(usize, usize), (String, Calls)>;

pub(super) type Calls = BTreeMap<usize, u32>;

pub(super) struct Action {
    pub number: usize,
    pub words: String,
    /// By the machine's clock, in milliseconds.
    pub began: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ParsedScript {
    script_id: String,
    url: String,
    hash: String,
    #[serde(rename = "sourceMapURL")]
    map_url: String,
    start_line: u32,
    start_column: u32,
    length: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Coverage {
    result: Vec<ScriptCoverage>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ScriptCoverage {
    script_id: String,
    functions: Vec<FunctionCoverage>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FunctionCoverage {
    function_name: String,
    ranges: Vec<CoveredRange>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CoveredRange {
    start_offset: usize,
    end_offset: usize,
    count: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ScriptSource {
    script_source: String,
}

/// A script with some of the project's code.
pub(super) struct Script {
    /// It holds for this replay only. The hash names the script in the next one too.
    pub id: String,
    pub hash: String,
    pub url: String,
    pub map: ScriptMap,
}

/// One of the project's functions that ran.
pub(super) struct Function {
    pub script: Arc<Script>,
    pub start: ScriptPosition,
    pub end: ScriptPosition,
    /// Empty for a function that has no name.
    pub name: String,
    /// The variable that gets the result of a callback, as in `const total = computed(() => …)`.
    pub variable: Option<String>,
    pub place: SourcePlace,
    pub calls: Calls,
    /// The names in its code, each once, in their order there.
    pub names: Vec<String>,
}

impl Function {
    pub fn holds(&self, script: &Script, at: ScriptPosition) -> bool {
        self.script.id == script.id && self.start <= at && at < self.end
    }

    pub fn calls_since(&self, step: usize) -> u32 {
        self.calls.range(step..).fold(0, |sum, (_, calls)| sum.saturating_add(*calls))
    }
}

/// The project's code as the page ran it.
#[derive(Default)]
pub(super) struct Code {
    pub scripts: Vec<Arc<Script>>,
    pub functions: Vec<Function>,
}

impl Survey {
    pub async fn before_step(
        &mut self,
        page: &Page,
        number: usize,
        step: &ProofStep,
    ) -> Result<()> {
        let is_action = !matches!(step.action, ProofAction::Expect | ProofAction::Dialog);
        if !is_action {
            return Ok(());
        }
        if self.session() == Some(page.session()) {
            self.count_calls().await?;
        }
        let began = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let action = Action { number, words: step.to_string(), began: began.as_millis() as f64 };
        self.actions.push(action);
        self.watch(page.session()).await
    }

    /// Ends the counting, and switches the debugger off, since a pick switches it on and off itself.
    pub async fn stop(&mut self, page: &Page) -> Result<()> {
        self.watch(page.session()).await?;
        self.count_calls().await?;
        self.watched = None;
        Ok(())
    }

    /// Maps what ran to the project. `wanted` names files whose scripts count even if no function
    /// of theirs ran, and `urls` such scripts. It leaves the debugger on.
    pub async fn code(
        &mut self,
        page: &Page,
        mapper: &ScriptMapper,
        wanted: &[&str],
        urls: &HashSet<&str>,
    ) -> Result<Code> {
        let parsed = page.session().listen::<EventScriptParsed, ParsedScript>();
        self.watched = Some((Debugger::attach(page.session(), |_| async {}).await?, parsed));
        self.note_scripts()?;
        let stems: Vec<&str> = wanted.iter().filter_map(|path| stem(path)).collect();
        let (mut code, mut hashes) = (Code::default(), HashSet::new());
        // The newest come first, since only the scripts of the last document can still be read.
        for script in self.scripts.iter().rev() {
            let mut counts = self.counts.remove(&script.hash).unwrap_or_default();
            // Chromium counts the script as a whole as a function, too.
            counts.retain(|(start, end), (name, _)| {
                !name.is_empty() || ((end - start) as u64) < script.length
            });
            let is_wanted = !counts.is_empty()
                || urls.contains(script.url.as_str())
                || stems.iter().any(|stem| script.url.contains(stem));
            if is_wanted && hashes.len() < MAX_SCRIPTS && hashes.insert(&script.hash) {
                code.add(page.session(), mapper, script, counts).await;
            }
        }
        Ok(code)
    }

    fn note_scripts(&mut self) -> Result<()> {
        if let Some((_, parsed)) = &mut self.watched {
            let parsed = parsed.take_all()?.into_iter();
            self.scripts.extend(parsed.filter(|it| ScriptMapper::may_map(&it.url)));
        }
        Ok(())
    }

    fn session(&self) -> Option<&Session> {
        self.watched.as_ref().map(|(debugger, _)| &debugger.session)
    }

    /// Moves to a pop-up when that is in front. What it ran before is not seen.
    async fn watch(&mut self, session: &Session) -> Result<()> {
        if self.session() == Some(session) {
            return Ok(());
        }
        let parsed = session.listen::<EventScriptParsed, ParsedScript>();
        self.watched = Some((Debugger::attach(session, |_| async {}).await?, parsed));
        watch_writes(session).await?;
        session.execute(profiler::EnableParams {}).await?;
        let counting = StartPreciseCoverageParams { call_count: Some(true), ..Default::default() };
        Ok(session.execute(counting).await?)
    }

    /// Chromium gives the calls since it was last asked.
    async fn count_calls(&mut self) -> Result<()> {
        let (Some(session), Some(action)) = (self.session(), self.actions.last()) else {
            return Ok(());
        };
        let step = action.number;
        let coverage: Coverage = session.call(profiler::TakePreciseCoverageParams {}).await?;
        self.note_scripts()?;
        // Another process gives out the same ids again, so the newest script with one counts.
        let hashes: HashMap<&str, &str> =
            self.scripts.iter().map(|it| (it.script_id.as_str(), it.hash.as_str())).collect();
        for ScriptCoverage { script_id, functions } in coverage.result {
            let Some(hash) = hashes.get(script_id.as_str()) else { continue };
            let counts = self.counts.entry((*hash).to_owned()).or_default();
            for FunctionCoverage { function_name, ranges } in functions {
                let Some(range) = ranges.first().filter(|it| it.count > 0) else { continue };
                let key = (range.start_offset, range.end_offset.max(range.start_offset));
                let (_, calls) = counts.entry(key).or_insert((function_name, Calls::new()));
                calls.insert(step, range.count);
            }
        }
        Ok(())
    }
}

impl Code {
    async fn add(
        &mut self,
        session: &Session,
        mapper: &ScriptMapper,
        parsed: &ParsedScript,
        counts: Counts,
    ) {
        let ParsedScript { script_id, url, hash, map_url, length, .. } = parsed;
        let source = session.call(GetScriptSourceParams::new(ScriptId::new(script_id))).await;
        let text = source.ok().map(|ScriptSource { script_source }| script_source);
        let text = text.filter(|text| text.encode_utf16().count() as u64 == *length);
        let start = ScriptPosition { line: parsed.start_line, column: parsed.start_column };
        let page_script =
            PageScript { url, map_url, start, length: *length, text: text.as_deref() };
        let Some(map) = mapper.map(&page_script).await else { return };
        let script =
            Arc::new(Script { id: script_id.clone(), hash: hash.clone(), url: url.clone(), map });
        self.scripts.push(script.clone());
        let Some(text) = text.map(|text| ScriptText::new(&text, start)) else { return };
        for ((from, to), (name, calls)) in counts {
            let (start, end) = (text.position(from), text.position(to));
            let Some(line) = script.map.line_in(start, end) else { continue };
            // Bundlers wrap a module, and its imports, in functions of their own.
            let is_import = line.onwards().next().is_some_and(|code| IMPORT.is_match(code));
            if is_import || name.contains('/') {
                continue;
            }
            let name = readable(name);
            let code = text.slice(from, to.min(from + MAX_FUNCTION_LENGTH));
            let (names, mut seen) = (NAME.find_iter(&code).map(|it| it.as_str()), HashSet::new());
            self.functions.push(Function {
                script: script.clone(),
                start,
                end,
                variable: declared_at(line).filter(|_| name.is_empty()),
                name,
                place: SourcePlace { path: line.path.to_owned(), line: Some(line.number) },
                calls,
                names: names.filter(|name| seen.insert(*name)).map(str::to_owned).collect(),
            });
        }
    }
}

/// The variable that the line declares, or the line above it where this one continues that.
fn declared_at(line: SourceLine<'_>) -> Option<String> {
    let code = line.onwards().next()?;
    let continued = line.above().filter(|above| above.ends_with('(') || code.starts_with('.'));
    let found = DECLARATION.captures(code).or_else(|| DECLARATION.captures(continued?))?;
    Some(found[1].to_owned())
}

/// Vue's compiler names a template's function, and V8 makes names up for the handlers in it.
fn readable(name: String) -> String {
    match name.as_str() {
        "_sfc_render" => "template".to_owned(),
        made_up if made_up.contains('<') => String::new(),
        _ => name,
    }
}

/// A file's name without its folders and its extension, which a server may change.
fn stem(path: &str) -> Option<&str> {
    path.rsplit('/').next()?.split('.').find(|part| !part.is_empty())
}

/// A script in the UTF-16 units that V8 counts in.
struct ScriptText {
    units: Vec<u16>,
    line_starts: Vec<usize>,
    start: ScriptPosition,
}

impl ScriptText {
    fn new(text: &str, start: ScriptPosition) -> Self {
        let units: Vec<u16> = text.encode_utf16().collect();
        let ends = units.iter().enumerate().filter(|(_, unit)| **unit == u16::from(b'\n'));
        let line_starts = [0].into_iter().chain(ends.map(|(index, _)| index + 1)).collect();
        Self { units, line_starts, start }
    }

    fn position(&self, offset: usize) -> ScriptPosition {
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let indent = if line == 0 { self.start.column } else { 0 };
        ScriptPosition {
            line: self.start.line + line as u32,
            column: indent + (offset - self.line_starts[line]) as u32,
        }
    }

    fn slice(&self, from: usize, to: usize) -> String {
        String::from_utf16_lossy(self.units.get(from..to).unwrap_or_default())
    }
}

//! From what the first replay saw to the breakpoints of the second.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use porthole_cdp::domains::debugger::{self, GetPossibleBreakpointsParams};
use porthole_cdp::domains::runtime::ScriptId;
use porthole_pick::{ScriptMapper, ScriptPosition};
use porthole_protocol::{
    ConsoleLevel, LinkRole, Logpoint, OriginKind, ProofStep, SourcePlace, StackFrame, TraceOrigin,
    TracedResponse,
};
use regex::Regex;
use serde::Deserialize;

use super::debugger::Location;
use super::element::Subject;
use super::probes::{MAX_RETURNS, Probe, Target};
use super::relevance::{Candidate, rank};
use super::shown::Shown;
use super::survey::{Code, Function, Script, Survey};
use super::{Tracer, responses};
use crate::page::Page;
use crate::{BrowserContext, Result};

/// Each stop costs a few milliseconds.
const MAX_STOPS: u32 = 700;
/// How many lines a tag or a statement is taken to span, at most.
const MAX_SPAN: usize = 8;
const FROM_SERVER: &str = "The text came in the page's HTML. A trace does not see a server's code, \
    where a bisect can still find the hunk.";

static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[A-Za-z_$][\w$]*(?:[?!]?\.[A-Za-z_$][\w$]*)*").expect("a valid pattern")
});

#[derive(Default)]
pub(super) struct Plan {
    /// The step at which the first replay ended.
    pub last_step: usize,
    pub shown: Option<Shown>,
    pub step: String,
    pub origin: Option<TraceOrigin>,
    pub candidates: Vec<Candidate>,
    pub responses: Vec<TracedResponse>,
    pub logpoints: Vec<Logpoint>,
    pub probes: Vec<Probe>,
    pub notes: Vec<String>,
}

/// One of the project's lines in a script.
pub(super) struct Site {
    pub script: Arc<Script>,
    pub at: ScriptPosition,
    pub place: SourcePlace,
    /// The property paths in the line, and in those that continue it.
    pub paths: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PossibleBreakpoints {
    locations: Vec<Location>,
}

impl Plan {
    pub async fn make(
        tracer: &Tracer,
        context: &BrowserContext,
        page: &Page,
        mut survey: Survey,
        last_step: usize,
        step: &ProofStep,
    ) -> Result<Self> {
        survey.stop(page).await?;
        let subject = Subject::find(page, step).await;
        let changed_at = subject.as_ref().map(|it| it.history.changed_at).filter(|at| *at > 0.0);
        let action = survey.actions.iter().rfind(|it| changed_at.is_none_or(|at| it.began <= at));
        let (focus, words) = action.map(|it| (it.number, it.words.clone())).unwrap_or_default();
        let shown = subject.as_ref().map(|subject| subject.shown(step));
        let mut plan = Self { last_step, shown, step: words, ..Self::default() };

        let picker = &context.browser.picker;
        let (mut markup, mut is_unsure, mut writers) = (None, false, Vec::new());
        if let (Some(Subject { element, history }), Some(shown)) = (&subject, &plan.shown) {
            let pick = picker.describe(element, Some(&tracer.project)).await;
            let pick = pick.unwrap_or_default();
            is_unsure = pick.chain.first().is_some_and(|link| link.role == LinkRole::Candidate);
            markup = pick.source;
            writers = history.calls();
            let is_from_script = history.is_rendered || !writers.is_empty();
            plan.notes.extend((!is_from_script).then(|| FROM_SERVER.to_owned()));
            plan.responses =
                responses::holding(page, shown, is_from_script, &tracer.secrets).await?;
            // Further down a framework's stack is only the line that started the app. The first
            // call is the wrapper that noted the write, which has no address.
            writers.truncate(if history.is_rendered { 1 } else { usize::MAX });
        }
        let Some(mapper) = picker.script_mapper(page.frame_tree(), &tracer.project).await else {
            plan.notes.push(
                "The page did not answer, or is not a local one, so its code was not read."
                    .to_owned(),
            );
            return Ok(plan);
        };
        let throwers = if subject.is_some() { Vec::new() } else { first_error(page)? };
        let wanted = tracer.logpoints.iter().chain(&markup).map(|place| place.path.as_str());
        let urls: HashSet<&str> =
            writers.iter().chain(&throwers).map(|it| it.url.as_str()).collect();
        let code = survey.code(page, &mapper, &wanted.collect::<Vec<_>>(), &urls).await?;

        let origin = [
            (OriginKind::Write, code.place_of(&writers)),
            (OriginKind::Markup, markup),
            (OriginKind::Throw, code.place_of(&throwers)),
        ];
        let mut site = None;
        if let Some((kind, place)) = origin.into_iter().find_map(|(kind, it)| Some((kind, it?))) {
            if is_unsure && kind == OriginKind::Markup {
                plan.notes.push(format!("{place} fits the element, but so do other lines."));
            }
            site = code.site_of(&place).filter(|site| site.is_near(&place));
            plan.watch_origin(kind, place, site.as_ref(), &code, &mapper).await;
        }
        for place in &tracer.logpoints {
            plan.add_logpoint(place, &code, &mapper).await;
        }
        let ranked = rank(&code.functions, site.as_ref(), focus);
        plan.watch_returns(page, ranked).await;
        Ok(plan)
    }

    async fn watch_origin(
        &mut self,
        kind: OriginKind,
        place: SourcePlace,
        site: Option<&Site>,
        code: &Code,
        mapper: &ScriptMapper,
    ) {
        let mut function = None;
        if let Some(site) = site {
            let around = code.functions.iter().filter(|it| it.holds(&site.script, site.at));
            let named = around.filter(|it| !it.name.is_empty()).max_by_key(|it| it.start);
            function = named.map(|it| it.name.clone());
            self.probes.push(Probe::at_line(Target::Origin, site, site.at, code));
            // The value may be in a callback that begins on the line, as in a list's `map`.
            let inner =
                code.functions.iter().filter(|it| it.place == site.place && it.start > site.at);
            let inner = inner.filter(|it| it.script.id == site.script.id);
            self.probes
                .extend(inner.map(|it| Probe::at_line(Target::Origin, site, it.start, code)));
        }
        let code = code_at(mapper, &place).await.unwrap_or_default();
        self.origin =
            Some(TraceOrigin { kind, place, function, code, values: Vec::new(), hits: 0 });
    }

    async fn add_logpoint(&mut self, place: &SourcePlace, code: &Code, mapper: &ScriptMapper) {
        let (text, site) = (code_at(mapper, place).await, code.site_of(place));
        let problem = match (&text, &site) {
            (None, _) => Some("The project has no such line in a file that may be read."),
            (_, None) => Some(
                "The page loaded no script with this line. Code that runs on a server cannot be traced.",
            ),
            _ => None,
        };
        if let Some(site) = site.filter(|_| problem.is_none()) {
            let target = Target::Logpoint(self.logpoints.len());
            self.probes.push(Probe::at_line(target, &site, site.at, code));
        }
        self.logpoints.push(Logpoint {
            place: place.clone(),
            code: text.unwrap_or_default(),
            count: 0,
            hits: Vec::new(),
            problem: problem.map(str::to_owned),
        });
    }

    async fn watch_returns(&mut self, page: &Page, ranked: Vec<(&Function, Candidate)>) {
        let mut stops = 0;
        for (function, candidate) in ranked {
            let cost = candidate.calls.min(MAX_RETURNS);
            if stops + cost <= MAX_STOPS {
                stops += cost;
                let target = Target::Function(self.candidates.len());
                let returns = returns_of(page, function).await.into_iter();
                let probe = |at| Probe::at_return(target, function, at, &candidate);
                self.probes.extend(returns.map(probe));
            }
            self.candidates.push(candidate);
        }
    }
}

impl Site {
    /// A line with no code of its own gets the site of a later one.
    fn is_near(&self, place: &SourcePlace) -> bool {
        let distance = self.place.line.zip(place.line).map(|(one, other)| one.abs_diff(other));
        distance.is_some_and(|distance| distance as usize <= MAX_SPAN)
    }
}

impl Code {
    /// The innermost call of a stack that lies in the project.
    fn place_of(&self, stack: &[StackFrame]) -> Option<SourcePlace> {
        stack.iter().find_map(|call| {
            let (line, column) = (call.line.checked_sub(1)?, call.column.checked_sub(1)?);
            let mut scripts = self.scripts.iter().filter(|script| script.url == call.url);
            let line = scripts.find_map(|it| it.map.line_at(ScriptPosition { line, column }))?;
            Some(SourcePlace { path: line.path.to_owned(), line: Some(line.number) })
        })
    }

    /// A file can be spread over several scripts, such as the inline ones of a page.
    fn site_of(&self, SourcePlace { path, line }: &SourcePlace) -> Option<Site> {
        let sites = self.scripts.iter().filter_map(|script| {
            let at = script.map.position_of(path, (*line)?)?;
            let line = script.map.line_at(at)?;
            let place = SourcePlace { path: path.clone(), line: Some(line.number) };
            Some(Site { script: script.clone(), at, place, paths: paths_in(line.onwards()) })
        });
        sites.min_by_key(|site| site.place.line)
    }
}

/// Reads on while the lines leave a bracket, a template or a tag open.
fn paths_in<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut code = String::new();
    for line in lines.take(MAX_SPAN) {
        code += porthole_text::clip(line, 1000).as_ref();
        code.push('\n');
        let count = |parts: &[&str]| parts.iter().map(|it| code.matches(it).count()).sum::<usize>();
        let tags = code
            .match_indices('<')
            .filter(|(at, _)| code[at + 1..].starts_with(char::is_alphabetic));
        let is_open = count(&["(", "["]) > count(&[")", "]"])
            || count(&["`"]) % 2 == 1
            || tags.count() > count(&["</", "/>"])
            || line.ends_with(['=', '+', '?', ':']);
        if !is_open {
            break;
        }
    }
    PATH.find_iter(&code).map(|path| path.as_str().replace(['?', '!'], "")).collect()
}

async fn code_at(mapper: &ScriptMapper, place: &SourcePlace) -> Option<String> {
    mapper.code_at(&place.path, place.line?).await
}

fn first_error(page: &Page) -> Result<Vec<StackFrame>> {
    page.read(|tab| {
        let mut errors = tab.console.entries().filter(|it| it.level == ConsoleLevel::Error);
        let thrown = tab.console.entries().find(|it| it.text.starts_with("Uncaught"));
        thrown.or_else(|| errors.next()).map(|it| it.stack.clone()).unwrap_or_default()
    })
}

async fn returns_of(page: &Page, function: &Function) -> Vec<ScriptPosition> {
    let start = debugger::Location {
        script_id: ScriptId::new(&function.script.id),
        line_number: function.start.line.into(),
        column_number: Some(function.start.column.into()),
    };
    let command =
        GetPossibleBreakpointsParams { start, end: None, restrict_to_function: Some(true) };
    let found: PossibleBreakpoints = page.session().call(command).await.unwrap_or_default();
    let returns = found.locations.iter().filter(|location| location.r#type == "return");
    returns.map(Location::position).filter(|at| *at <= function.end).collect()
}

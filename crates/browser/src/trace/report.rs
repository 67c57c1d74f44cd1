//! Puts a trace together from its plan and from what the breakpoints read.

use std::collections::{HashMap, HashSet};

use porthole_protocol::{LogpointHit, SourcePlace, Trace, TracedFunction, Variable};
use porthole_text::clip;
use serde_json::Value;

use super::plan::Plan;
use super::probes::{Reading, Readings, Target};
use super::relevance::{Candidate, Relevance};
use super::shown::Shown;
use crate::Result;
use crate::state::SecretFilter;

pub(super) const MAX_VALUE: usize = 300;
const MAX_BRIEF: usize = 160;
const MAX_FUNCTIONS: usize = 12;
const MAX_FUNCTION_VARIABLES: usize = 6;
const MAX_LOGGED: usize = 10;

/// Each target's readings, with their numbers in the order of all stops.
type ByTarget = HashMap<Target, Vec<(usize, Reading)>>;

pub(super) fn report(plan: Plan, readings: Readings, secrets: &SecretFilter) -> Result<Trace> {
    let Plan { mut origin, mut logpoints, mut notes, candidates, .. } = plan;
    let mut shown = plan.shown;
    match readings.end {
        Some((step, _)) if step != plan.last_step => notes.push(format!(
            "The replay that read the values ended at step {step}, and the first at step {}.",
            plan.last_step
        )),
        Some((_, Some(now))) if shown.as_ref().is_some_and(|it| it.text != now.text) => {
            notes.push("The text differs between replays. The values are of the second.".into());
            shown = Some(now);
        }
        _ => {}
    }
    if readings.is_partial {
        notes.push("Some code ran too often for all of its runs to be read.".to_owned());
    }
    let mut by_target = ByTarget::new();
    for (number, (target, reading)) in readings.all.into_iter().enumerate() {
        // A secret has to be hidden before its text is quoted or cut.
        let (returned, variables) = secrets.hide_in((reading.returned, reading.variables))?;
        let reading = Reading { returned, variables, ..reading };
        by_target.entry(target).or_default().push((number, reading));
    }
    let text = shown.as_ref().map(|it| clip(&secrets.hide(&it.text), MAX_VALUE).into_owned());
    let shown = shown.unwrap_or_default();
    let tidy = |code: &str| clip(&secrets.hide(code), MAX_VALUE).into_owned();

    if let Some(origin) = &mut origin {
        let hits = by_target.remove(&Target::Origin).unwrap_or_default();
        // In `cell.textContent = money(item)`, only what the call returns tells the rows apart.
        let returns = by_target.values().flatten().filter(|(_, it)| shown.is(&it.returned));
        let run_before =
            |stop: &usize| hits.iter().map(|it| it.0).take_while(|it| it < stop).last();
        let writers: HashSet<usize> = returns.filter_map(|(stop, _)| run_before(stop)).collect();
        let best =
            hits.iter().max_by_key(|(stop, it)| (shown.fit(it.values()), writers.contains(stop)));
        origin.values = best.map(|(_, it)| it.listed(usize::MAX, MAX_VALUE)).unwrap_or_default();
        (origin.hits, origin.code) = (hits.len() as u32, tidy(&origin.code));
    }
    for (index, logpoint) in logpoints.iter_mut().enumerate() {
        let hits = by_target.remove(&Target::Logpoint(index)).unwrap_or_default();
        let stopped_at = hits.first().and_then(|(_, it)| it.line);
        if let Some(line) = stopped_at.filter(|line| Some(*line) != logpoint.place.line) {
            notes.push(format!("The logpoint at {} stopped at line {line}.", logpoint.place));
        }
        let hit = |(_, it): &(usize, Reading)| LogpointHit {
            step: it.step as u32,
            values: it.listed(usize::MAX, MAX_VALUE),
        };
        logpoint.hits = hits[hits.len().saturating_sub(MAX_LOGGED)..].iter().map(hit).collect();
        (logpoint.count, logpoint.code) = (hits.len() as u32, tidy(&logpoint.code));
    }
    let mut functions = functions(candidates, by_target, &shown);
    // A minified script is a library's, or a build's copy.
    functions.retain(|it| it.returned_the_value || !it.place.path.contains(".min."));
    let more_functions = functions.len().saturating_sub(MAX_FUNCTIONS) as u32;
    functions.truncate(MAX_FUNCTIONS);
    let (step, responses) = (plan.step, plan.responses);
    let run = Default::default();
    Ok(Trace { run, text, step, origin, functions, more_functions, responses, logpoints, notes })
}

/// What a function has to do with the value, the strongest evidence first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// The number is that of the stop. The earliest made the value, and the others passed it on.
    Returned(usize),
    /// It was given the expected value, and its result has the wrong one instead.
    Replaced(usize),
    /// The traced line names it or lies in it, or it is one call away and holds the value.
    Named,
    /// It ran for an action, with both the expected value and the wrong one at hand.
    HeldBoth(usize),
    /// The value first turned up among its variables.
    HeldFirst,
    /// It ran only for the last action, as that action's handler does.
    Handled,
    Held(usize),
    /// It ran only for actions, and may have left the state from which the value came.
    HandledEarlier,
    Near,
    Ran,
    /// It only gave markup, as most components that render again do.
    Rendered,
}

fn functions(all: Vec<Candidate>, mut by_target: ByTarget, shown: &Shown) -> Vec<TracedFunction> {
    let (mut ranked, mut wholes) = (Vec::new(), Vec::new());
    for (index, candidate) in all.into_iter().enumerate() {
        let hits = by_target.remove(&Target::Function(index)).unwrap_or_default();
        let evidence = evidence(&candidate, &hits, shown);
        let best = hits.iter().map(|(_, it)| it).max_by_key(|it| {
            (shown.is(&it.returned), shown.fit(it.values().chain([&it.returned])))
        });
        let function = TracedFunction {
            name: candidate.name,
            place: candidate.place,
            calls: candidate.calls,
            returned: best.filter(|it| !it.is_markup()).map(|it| show(&it.returned, MAX_BRIEF)),
            values: best.map(|it| it.listed(MAX_FUNCTION_VARIABLES, MAX_BRIEF)).unwrap_or_default(),
            returned_the_value: matches!(evidence, Evidence::Returned(_)),
        };
        ranked.push((evidence, function));
        wholes.push(candidate.part_of);
    }
    let mut ranked = without_parts(ranked, &wholes);
    let holders = ranked.iter_mut().map(|(it, _)| it).filter(|it| matches!(it, Evidence::Held(_)));
    if let Some(first) = holders.min() {
        *first = Evidence::HeldFirst;
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    // A callback on the first line of a listed function adds nothing to it.
    let mut places = HashSet::new();
    let functions = ranked.into_iter().map(|(_, function)| function);
    functions.filter(|it| places.insert(it.place.to_string())).collect()
}

/// A callback, as that of a `filter`, gives its evidence to the function that it is a part of.
/// `wholes` has that function's place for each entry.
fn without_parts(
    mut ranked: Vec<(Evidence, TracedFunction)>,
    wholes: &[Option<SourcePlace>],
) -> Vec<(Evidence, TracedFunction)> {
    let mut parts = HashSet::new();
    for (part, place) in wholes.iter().enumerate() {
        let Some(place) = place else { continue };
        let is_whole = |index: &usize| wholes[*index].is_none() && ranked[*index].1.place == *place;
        if let Some(whole) = (0..ranked.len()).find(is_whole) {
            ranked[whole].0 = ranked[whole].0.min(ranked[part].0);
            parts.insert(part);
        }
    }
    let kept = ranked.into_iter().enumerate().filter(|(index, _)| !parts.contains(index));
    kept.map(|(_, entry)| entry).collect()
}

fn evidence(candidate: &Candidate, hits: &[(usize, Reading)], shown: &Shown) -> Evidence {
    let Candidate { relevance, is_new_at_end, is_for_action, .. } = *candidate;
    let is_telling = shown.is_distinctive() || relevance < Relevance::InStep;
    let first = |test: &dyn Fn(&Reading) -> bool| {
        hits.iter().find(|(_, it)| is_telling && test(it)).map(|(stop, _)| *stop)
    };
    let is_markup = hits.iter().any(|(_, it)| it.is_markup());
    let held = first(&|it| match is_markup {
        true => it.values().any(|value| shown.is(value)),
        false => it.values().chain([&it.returned]).any(|value| shown.is_in(value)),
    });
    if let Some(stop) = first(&|it| shown.is(&it.returned)) {
        return Evidence::Returned(stop);
    }
    let has_expected = |it: &Reading| it.values().any(|value| shown.is_expected_in(value));
    let has_wrong_result =
        |it: &Reading| shown.is_in(&it.returned) && !shown.is_expected_in(&it.returned);
    if let Some(stop) = first(&|it| has_expected(it) && has_wrong_result(it)) {
        return Evidence::Replaced(stop);
    }
    let held_both = first(&|it| has_expected(it) && it.values().any(|value| shown.is_in(value)));
    match (held_both.filter(|_| is_for_action && !is_markup), held, relevance) {
        (_, _, Relevance::Named(0)) | (_, Some(_), Relevance::Named(1)) => Evidence::Named,
        (Some(stop), ..) => Evidence::HeldBoth(stop),
        (_, None, _) if is_markup => Evidence::Rendered,
        _ if is_new_at_end && !is_markup => Evidence::Handled,
        (_, Some(stop), _) => Evidence::Held(stop),
        _ if is_for_action => Evidence::HandledEarlier,
        _ if relevance < Relevance::InStep => Evidence::Near,
        _ => Evidence::Ran,
    }
}

impl Reading {
    fn is_markup(&self) -> bool {
        let first = self.returned.get(0).unwrap_or(&self.returned);
        first.get("").is_some_and(|literal| literal == "(markup)")
    }

    fn values(&self) -> impl Iterator<Item = &Value> + Clone {
        self.variables.iter().map(|(_, value)| value)
    }

    fn listed(&self, count: usize, length: usize) -> Vec<Variable> {
        let variable = |(name, value): &(String, Value)| Variable {
            name: name.clone(),
            value: show(value, length),
        };
        self.variables.iter().take(count).map(variable).collect()
    }
}

/// A value as JavaScript would write it.
pub(super) fn show(value: &Value, length: usize) -> String {
    let text = match value {
        Value::Array(items) => {
            format!(
                "[{}]",
                items.iter().map(|item| show(item, length)).collect::<Vec<_>>().join(", ")
            )
        }
        Value::Object(fields) => match fields.get("") {
            Some(Value::String(literal)) => literal.clone(),
            _ => {
                let fields =
                    fields.iter().map(|(key, value)| format!("{key}: {}", show(value, length)));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
        },
        plain => plain.to_string(),
    };
    clip(&text, length).into_owned()
}

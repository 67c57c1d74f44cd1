//! Orders the functions that ran by how closely the traced line depends on them.

use std::collections::HashSet;

use porthole_protocol::SourcePlace;

use super::plan::Site;
use super::survey::Function;

const MAX_DISTANCE: u8 = 4;

/// Why a function may have a part in the value, the strongest reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relevance {
    /// The traced line names it, directly or through this many other functions.
    Named(u8),
    /// It ran for the step, and not before, as an event's handler does.
    NewInStep,
    InStep,
    Earlier,
}

pub(super) struct Candidate {
    pub name: String,
    pub place: SourcePlace,
    pub relevance: Relevance,
    /// Of a callback that only ran as a part of the function around it, that function's place.
    pub part_of: Option<SourcePlace>,
    /// It ran for an action, and not as the page loaded.
    pub is_for_action: bool,
    /// It ran for the last action, and not before.
    pub is_new_at_end: bool,
    /// The step from which its calls are counted and watched.
    pub from_step: usize,
    pub calls: u32,
}

/// `focus` is the step in which the text last changed.
pub(super) fn rank<'a>(
    functions: &'a [Function],
    site: Option<&Site>,
    focus: usize,
) -> Vec<(&'a Function, Candidate)> {
    let distances = site.map_or_else(|| vec![None; functions.len()], |it| distances(functions, it));
    let last_action = functions.iter().filter_map(|it| it.calls.keys().last().copied()).max();
    let candidate = |(function, distance): (&'a Function, Option<u8>)| {
        let (first, last) = (*function.calls.keys().next()?, *function.calls.keys().last()?);
        let relevance = match distance {
            Some(distance) => Relevance::Named(distance),
            None if last < focus => Relevance::Earlier,
            None if first >= focus && first > 0 => Relevance::NewInStep,
            None => Relevance::InStep,
        };
        let from_step = focus.min(last);
        let (name, place) = (name_of(function, functions), function.place.clone());
        let calls = function.calls_since(from_step);
        let is_new_at_end = first > 0 && Some(first) == last_action;
        let (part_of, is_for_action) = (part_of(function, functions), first > 0);
        Some((
            function,
            Candidate {
                name,
                place,
                relevance,
                part_of,
                is_for_action,
                is_new_at_end,
                from_step,
                calls,
            },
        ))
    };
    let mut ranked: Vec<_> = functions.iter().zip(distances).filter_map(candidate).collect();
    ranked.sort_by_key(|(function, it)| {
        let is_elsewhere = site.is_some_and(|site| site.place.path != it.place.path);
        let latest_first = std::cmp::Reverse((it.from_step, function.calls.keys().next().copied()));
        (it.relevance, latest_first, is_component(function), is_elsewhere, it.calls)
    });
    ranked
}

/// Follows names outwards from the line: first its own, then those of the function around it.
fn distances(functions: &[Function], site: &Site) -> Vec<Option<u8>> {
    let around = || functions.iter().filter(|it| it.holds(&site.script, site.at));
    // A function further out may be a wrapper around the whole file, which names everything.
    let outermost = around().filter(|it| !it.name.is_empty()).map(|it| it.start).max();
    let outermost = outermost.or(around().map(|it| it.start).max()).unwrap_or_default();
    let mut distances = vec![None; functions.len()];
    let mut names: HashSet<&str> = site.paths.iter().flat_map(|path| path.split('.')).collect();
    for distance in 0..=MAX_DISTANCE {
        let is_named = |function: &Function| {
            let own = function.variable.as_deref().or(function.name.rsplit([' ', '.']).next());
            !is_component(function) && own.is_some_and(|name| names.contains(name))
        };
        let unreached = functions.iter().zip(&distances).filter(|(_, it)| it.is_none());
        let named: Vec<&Function> = unreached.map(|(it, _)| it).filter(|it| is_named(it)).collect();
        for (function, slot) in functions.iter().zip(&mut distances) {
            let is_around = function.start >= outermost && function.holds(&site.script, site.at);
            let is_reached =
                is_around || named.iter().any(|it| it.holds(&function.script, function.start));
            if slot.is_none() && is_reached {
                *slot = Some(distance);
                names.extend(function.names.iter().map(|it| it.trim_start_matches("this.")));
            }
        }
    }
    distances
}

/// Markup names many components, and none of them makes the value beside it.
fn is_component(function: &Function) -> bool {
    function.name.starts_with(char::is_uppercase) && !function.name.contains('.')
}

fn name_of(function: &Function, all: &[Function]) -> String {
    if !function.name.is_empty() {
        return function.name.clone();
    }
    if let Some(variable) = &function.variable {
        return format!("callback for {variable}");
    }
    match named_around(function, all) {
        Some(outer) => format!("callback in {}", outer.name),
        None => "callback".to_owned(),
    }
}

fn named_around<'a>(function: &Function, all: &'a [Function]) -> Option<&'a Function> {
    let around = all.iter().filter(|it| it.holds(&function.script, function.start));
    around.filter(|it| !it.name.is_empty()).max_by_key(|it| it.start)
}

/// A component does many things, so each of its callbacks stands for itself.
fn part_of(function: &Function, all: &[Function]) -> Option<SourcePlace> {
    let outer = named_around(function, all).filter(|_| function.name.is_empty())?;
    let ran_with_it = function.calls.keys().all(|step| outer.calls.contains_key(step));
    (ran_with_it && !is_component(outer) && outer.name != "setup").then(|| outer.place.clone())
}

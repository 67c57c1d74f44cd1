//! From hints and searches to the chain of places, with the line to edit first.

use std::sync::Arc;

use porthole_protocol::{ChainLink, LinkRole, PickedComponent, SourcePlace};

use super::hint::{Hint, Lead, Position};
use crate::index::Document;
use crate::markup::{Kind, Node};
use crate::search::{Caller, Component, Match, Search, Target};

/// A match is certain only if it leads every other by this many points.
const MARGIN: f32 = 2.0;
/// With no hint, a match needs this many points to be a candidate, and to be certain.
const PLAUSIBLE: f32 = 2.5;
const CONVINCING: f32 = 6.0;
/// A tag with fewer points than this contradicts the element.
const CONTRADICTED: f32 = -2.0;
const MAX_CANDIDATES: usize = 4;
const MAX_COMPONENTS: usize = 8;
const MAX_CODE: usize = 120;
/// How many call sites outwards a text is followed.
const MAX_REACH: usize = 4;

#[derive(Default)]
pub struct ElementSource {
    pub chain: Vec<ChainLink>,
    pub components: Vec<PickedComponent>,
}

/// The element's tag, or a call site of the component that the step before is in.
struct Step {
    best: Match,
    rivals: Vec<Match>,
    is_certain: bool,
    /// The component that a call site uses.
    name: String,
}

impl ElementSource {
    pub fn source(&self) -> Option<SourcePlace> {
        self.chain.first().map(|link| link.place.clone())
    }
}

pub fn trace(search: &Search, hints: &[Hint], callers: &[Caller]) -> ElementSource {
    let (mut steps, mut components) = follow_hints(search, hints);
    if let Some(step) = rendered_markdown(search, hints, &steps) {
        steps = vec![step];
    } else if steps.is_empty() {
        steps.extend(search_element(search));
        add_call_sites(search, &mut steps);
    } else if hints.len() == 1 {
        add_call_sites(search, &mut steps);
    }
    drop_enclosing_tags(&mut steps);
    if components.is_empty() {
        let certain = steps.iter().skip(1).take_while(|step| step.is_certain);
        let component = |step: &Step| PickedComponent {
            name: step.name.clone(),
            used_at: Some(step.best.place()),
        };
        components = certain.map(component).collect();
    }
    let mut chain = links(search, &steps);
    if chain.is_empty() {
        chain.extend(last_resort(hints, callers));
    }
    components.truncate(MAX_COMPONENTS);
    for PickedComponent { name, used_at } in &components {
        if let Some(place) = used_at.clone().filter(|it| chain.iter().all(|link| link.place != *it))
            && !chain.is_empty()
        {
            chain.push(ChainLink::new(place, LinkRole::Usage { name: name.clone() }));
        }
    }
    for link in &mut chain {
        link.code = code_at(&link.place, search.documents);
    }
    ElementSource { chain, components }
}

fn code_at(place: &SourcePlace, documents: &[Arc<Document>]) -> Option<String> {
    let document = documents.iter().find(|it| it.file.path == place.path)?;
    let line = document.file.text.lines().nth(place.line?.checked_sub(1)? as usize)?;
    Some(line.trim().chars().take(MAX_CODE).collect())
}

/// The steps end at the first hint that leads nowhere, so a caller never stands in for its callee.
fn follow_hints(search: &Search, hints: &[Hint]) -> (Vec<Step>, Vec<PickedComponent>) {
    let (mut steps, mut components) = (Vec::new(), Vec::new());
    let mut is_unbroken = true;
    let mut is_in_project = false;
    for (level, hint) in hints.iter().enumerate() {
        let target = if level == 0 { Target::Element } else { Target::CallSite };
        let step = match &hint.lead {
            _ if components.len() == MAX_COMPONENTS => break,
            Lead::Files(documents, position) => locate(search, hint, documents, *position, target),
            Lead::Unknown if level > 0 && is_unbroken && !hint.name.is_empty() => {
                Step::best_of(search.call_sites(&Component::named(&hint.name)), &hint.name)
            }
            Lead::Unknown | Lead::Library => None,
        };
        let used_at = match (&step, &hint.lead) {
            (Some(step), _) if step.is_certain => Some(step.best.place()),
            (_, Lead::Files(documents, _)) if documents.len() == 1 => {
                Some(documents[0].file.place(None))
            }
            _ => None,
        };
        // A library's component that only a library uses says nothing to the user.
        if level > 0 && !hint.name.is_empty() && (is_in_project || used_at.is_some()) {
            components.push(PickedComponent { name: written_name(hint, step.as_ref()), used_at });
        }
        is_in_project = matches!(hint.lead, Lead::Files(..));
        is_unbroken &= step.is_some() || matches!(hint.lead, Lead::Library);
        steps.extend(step.filter(|_| is_unbroken));
    }
    (steps, components)
}

/// A library's component may have another name inside than the one that the project writes.
fn written_name(hint: &Hint, step: Option<&Step>) -> String {
    let tag = step.filter(|step| step.is_certain).map(|step| step.best.node());
    let is_other =
        |tag: &&Node| tag.kind == Kind::Component && !Component::named(&hint.name).is_used_by(tag);
    tag.filter(is_other).map_or(&hint.name, |tag| &tag.name).clone()
}

/// Finds a hint's tag in the files that it names.
fn locate(
    search: &Search,
    hint: &Hint,
    documents: &[Arc<Document>],
    position: Option<Position>,
    target: Target,
) -> Option<Step> {
    let can_be_it = |node: &Node| match node.kind {
        Kind::Helper => false,
        Kind::Component | Kind::Dynamic => true,
        Kind::Element | Kind::Call => target == Target::Element && search.is_elements_tag(node),
    };
    let at_position = documents.iter().filter_map(|it| node_at(it, position?, can_be_it));
    if let Some(hinted) = super::only(at_position) {
        return Some(confirm(search, hint, hinted, target));
    }
    let documents: Vec<_> = documents.iter().collect();
    let component = Component::named(&hint.name);
    let is_named = |node: &Node| match target {
        Target::Element => search.is_elements_tag(node) || node.kind == Kind::Dynamic,
        Target::CallSite => component.is_used_by(node),
    };
    let named = search.among(&documents, target, |_, node| is_named(node));
    if named.first().is_some_and(|best| best.points > CONTRADICTED) {
        return Step::best_of(named, &hint.name);
    }
    // A component can be imported under another name, or be chosen at run time.
    let others = search.among(&documents, target, |_, node| can_be_it(node));
    let mut step = Step::best_of(others, &hint.name).filter(|it| it.best.points >= PLAUSIBLE)?;
    step.is_certain &= step.best.own_points >= PLAUSIBLE;
    Some(step)
}

fn node_at(
    document: &Arc<Document>,
    Position { line, column, is_verified }: Position,
    can_be_it: impl Fn(&Node) -> bool,
) -> Option<Match> {
    let nodes = document.nodes();
    let on_line =
        (0..nodes.len()).filter(|it| can_be_it(&nodes[*it]) && document.line(*it) == line);
    let distance = |index: &usize| column.map_or(0, |it| it.abs_diff(document.position(*index).1));
    // Where nothing says which version of the file is meant, the tag has to be right there.
    let index = on_line.min_by_key(distance).filter(|it| is_verified || distance(it) == 0)?;
    Some(Match::new(document, index))
}

/// A doubtful hint may belong to another tag of the same name in the same component.
fn confirm(search: &Search, hint: &Hint, hinted: Match, target: Target) -> Step {
    let (document, node) = (&hinted.document, hinted.node());
    let is_alternative = |index: usize, other: &Node| {
        other.name == node.name
            && other.parent == node.parent
            && (other.is_optional || other.parent.is_none())
            && document.declaration(index) == document.declaration(hinted.index)
    };
    let mut alike = Vec::new();
    if hint.is_doubtful {
        alike = search.among(&[document], target, is_alternative);
    }
    for found in alike.iter_mut().filter(|found| found.index == hinted.index) {
        found.points += MARGIN / 2.0;
    }
    alike.sort_by(|a, b| b.points.total_cmp(&a.points));
    let has_doubt = alike.iter().any(|found| found.index == hinted.index) || node.parent.is_none();
    let step = Step::best_of(alike, &hint.name).filter(|_| has_doubt);
    step.unwrap_or(Step {
        best: hinted,
        rivals: Vec::new(),
        is_certain: true,
        name: hint.name.clone(),
    })
}

/// A library that renders Markdown leads only to its own call site, so the content is searched for.
fn rendered_markdown(search: &Search, hints: &[Hint], steps: &[Step]) -> Option<Step> {
    let is_rendered = matches!(hints.first()?.lead, Lead::Library);
    if !is_rendered || steps.iter().any(|step| search.writes_words(&step.best)) {
        return None;
    }
    let mut found = search.in_markdown();
    found.retain(|it| it.points >= PLAUSIBLE && search.writes_words(it));
    let mut step = Step::best_of(found, "")?;
    // A short text, such as a button's, may be in some article by chance.
    if step.best.points < CONVINCING + MARGIN {
        return None;
    }
    step.is_certain &= search.is_elements_tag(step.best.node());
    Some(step)
}

/// Finds the element with no hint.
fn search_element(search: &Search) -> Option<Step> {
    let mut found = search.anywhere();
    // A component or a helper may have made any element, so it needs more than a tag does.
    let is_tag = |found: &Match| search.is_elements_tag(found.node());
    found.retain(|it| match is_tag(it) {
        true => it.points >= PLAUSIBLE - 1.0,
        false => it.points >= PLAUSIBLE && it.own_points > CONTRADICTED / 2.0,
    });
    let best = found.first()?.clone();
    let around = |found: &Match| Component::around(found, search.documents);
    // A wrapper's tag and its call sites both fit, and are no rivals.
    let is_wrapped = |it: &&Match| around(it).is_used_by(best.node()) && it.own_points > 0.0;
    let first = found.iter().skip(1).find(is_wrapped).unwrap_or(&best).clone();
    let component = around(&first);
    found.retain(|it| it.place() != first.place() && !component.is_used_by(it.node()));
    let is_wrapper = first.place() != best.place();
    found.insert(0, Match { points: best.points, ..first });

    let mut step = Step::best_of(found, "")?;
    step.is_certain &= if is_tag(&step.best) || is_wrapper {
        best.points >= CONVINCING && step.best.own_points > CONTRADICTED / 2.0
    } else if best.node().kind == Kind::Helper {
        best.points >= CONVINCING && best.own_points > PLAUSIBLE / 2.0
    } else {
        // An element deep in a component is tied to its call site by nothing but its words.
        let is_tied = best.depth == 0 || search.writes_words(&best);
        is_tied && best.points >= CONVINCING + MARGIN && best.own_points > PLAUSIBLE / 2.0
    };
    Some(step)
}

/// Goes outwards from the last step, to the call sites that fit the page best.
fn add_call_sites(search: &Search, steps: &mut Vec<Step>) {
    while let Some(last) = steps.last().filter(|_| steps.len() <= MAX_REACH) {
        let component = Component::around(&last.best, search.documents);
        let mut sites = search.call_sites(&component);
        sites.retain(|site| steps.iter().all(|step| step.best.place() != site.place()));
        let Some(step) = Step::best_of(sites, &component.name) else { break };
        steps.push(step);
    }
}

/// In `<FormControl><Input /></FormControl>`, the outer component clones its child and so seems to
/// have made it. It and its insides are no steps towards the child's call site.
fn drop_enclosing_tags(steps: &mut Vec<Step>) {
    let mut index = 0;
    while let Some(Step { best: child, .. }) = steps.get(index) {
        let is_parent = |step: &Step| {
            step.best.document.file.path == child.document.file.path
                && child.node().parent == Some(step.best.index)
        };
        match steps.iter().skip(index).position(is_parent) {
            Some(distance) => drop(steps.drain(index + 1..=index + distance)),
            None => index += 1,
        }
    }
}

impl Step {
    fn best_of(mut found: Vec<Match>, name: &str) -> Option<Self> {
        let best = (!found.is_empty()).then(|| found.remove(0))?;
        found.retain(|other| other.points > best.points - MARGIN);
        found.truncate(MAX_CANDIDATES - 1);
        Some(Self { best, is_certain: found.is_empty(), rivals: found, name: name.to_owned() })
    }
}

/// The index of the step where the element's own text and props are written.
fn line_to_edit(search: &Search, steps: &[Step]) -> usize {
    let near = || steps.iter().take(MAX_REACH + 1).map(|step| &step.best);
    let writer = near().position(|found| search.writes_placeholder(found));
    let writer = writer.or_else(|| near().position(|found| search.writes_words(found)));
    if let Some(writer) = writer.filter(|it| *it == 0 || search.is_named_by_words()) {
        return writer;
    }
    let passes_on = |pair: &&[Step]| {
        let uses = || Component::around(&pair[0].best, search.documents).uses(search.documents);
        search.passes_on(&pair[0].best, &pair[1].best, uses)
    };
    steps.windows(2).take_while(passes_on).count()
}

fn links(search: &Search, steps: &[Step]) -> Vec<ChainLink> {
    let lead = line_to_edit(search, steps);
    let Some(step) = steps.get(lead) else { return Vec::new() };
    // A call site that writes the element's words stands by itself, whichever tag it fills.
    let is_founded =
        steps[..lead].iter().all(|it| it.is_certain) || search.writes_words(&step.best);
    let role = if step.is_certain && is_founded { LinkRole::Source } else { LinkRole::Candidate };
    let link = |found: &Match| ChainLink::new(found.place(), role.clone());
    let mut chain: Vec<ChainLink> =
        [&step.best].into_iter().chain(&step.rivals).map(link).collect();

    for inner in steps[..lead].iter().rev() {
        let component = Component::around(&inner.best, search.documents);
        let uses = u32::try_from(component.uses(search.documents)).unwrap_or(u32::MAX);
        let line = inner.best.place().line.filter(|_| inner.is_certain);
        let role = LinkRole::Wrapper { name: component.name, uses };
        chain.push(ChainLink::new(inner.best.document.file.place(line), role));
    }
    let outwards: Vec<&Match> = steps[lead..].iter().take(2).map(|step| &step.best).collect();
    let text = search.place_of_text(&outwards);
    chain.extend(text.map(|place| ChainLink::new(place, LinkRole::Text)));
    chain
}

/// Where no tag fits, the hinted file or the line that was running is still worth a look.
fn last_resort(hints: &[Hint], callers: &[Caller]) -> Option<ChainLink> {
    let hinted = hints.iter().find(|hint| !matches!(hint.lead, Lead::Library));
    let place = match hinted.map(|hint| &hint.lead) {
        Some(Lead::Files(documents, position)) => {
            let line = position.filter(|it| it.is_verified).map(|it| it.line);
            super::only(documents)?.file.place(line)
        }
        Some(_) => return None,
        None => callers.first().map(|caller| caller.document.file.place(caller.line))?,
    };
    Some(ChainLink::new(place, LinkRole::Candidate))
}

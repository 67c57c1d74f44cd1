//! The steps of a plan that is written in Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

const MAX_TITLE_BYTES: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanStep {
    /// The step's first paragraph, as plain text.
    pub title: String,
    /// The whole step, as it was written.
    pub source: String,
}

/// A heading that is made of these words, and of `FILLER_WORDS`, stands above the steps.
const STEPS_WORDS: &[&str] = &["steps", "tasks", "todo", "todos", "implementation"];
/// These name the parts of a plan that are not work to do.
#[rustfmt::skip]
const ASIDE_WORDS: &[&str] = &[
    "alternatives", "assumptions", "background", "caveats", "concerns", "considerations",
    "constraints", "context", "criteria", "findings", "goal", "goals", "mitigations", "notes",
    "options", "overview", "questions", "references", "requirements", "risk", "risks", "scope",
    "summary", "tradeoffs", "unknowns",
];
#[rustfmt::skip]
const FILLER_WORDS: &[&str] = &[
    "acceptance", "and", "considered", "detailed", "key", "known", "non", "of", "open", "out",
    "plan", "possible", "potential", "proposed", "the",
];

/// What a heading, or the line that introduces a list, says of the text under it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Topic {
    Steps,
    Aside,
    Unknown,
}

/// In the order of preference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    NumberedHeading(HeadingLevel),
    NumberedItem,
    Bullet,
}

struct Candidate {
    form: Form,
    topic: Topic,
    step: PlanStep,
}

struct Section {
    level: HeadingLevel,
    range: Range<usize>,
    title: String,
    topic: Topic,
}

/// Numbered headings if there are any, else the items of numbered lists, else of other lists.
/// Where a part is headed "Steps", only that part counts. Risks, questions and the like never do.
pub fn plan_steps(plan: &str) -> Vec<PlanStep> {
    let sections = sections(plan);
    let mut candidates = numbered_headings(plan, &sections);
    candidates.extend(list_items(plan, &sections));
    candidates.retain(|it| it.topic != Topic::Aside && !it.step.title.is_empty());
    if candidates.iter().any(|it| it.topic == Topic::Steps) {
        candidates.retain(|it| it.topic == Topic::Steps);
    }
    let best = candidates.iter().map(|it| it.form).min();
    candidates.into_iter().filter(|it| Some(it.form) == best).map(|it| it.step).collect()
}

fn sections(plan: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    for (tag, range) in top_level_blocks(plan) {
        let Tag::Heading { level, .. } = tag else { continue };
        for open in sections.iter_mut().filter(|it| it.level >= level) {
            open.range.end = open.range.end.min(range.start);
        }
        let title = step(&plan[range.clone()]).title;
        let is_plan_title = sections.is_empty() && level == HeadingLevel::H1;
        let topic = if is_plan_title { Topic::Unknown } else { topic_of(&title) };
        sections.push(Section { level, range: range.start..plan.len(), title, topic });
    }
    sections
}

fn top_level_blocks(text: &str) -> Vec<(Tag<'_>, Range<usize>)> {
    let mut blocks: Vec<(Tag, Range<usize>)> = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        let is_nested = blocks.last().is_some_and(|(_, last)| range.start < last.end);
        if let (Event::Start(tag), false) = (event, is_nested) {
            blocks.push((tag, range));
        }
    }
    blocks
}

fn numbered_headings(plan: &str, sections: &[Section]) -> Vec<Candidate> {
    // "2. Steps" numbers a part of the document, and is no step itself.
    let steps = sections.iter().filter(|it| is_numbered(&it.title) && it.topic != Topic::Steps);
    steps
        .map(|section| Candidate {
            form: Form::NumberedHeading(section.level),
            topic: topic_at(sections, section.range.start),
            step: step(&plan[section.range.clone()]),
        })
        .collect()
}

fn list_items(plan: &str, sections: &[Section]) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let mut introduced = Topic::Unknown;
    for (tag, range) in top_level_blocks(plan) {
        let source = &plan[range.clone()];
        if let Tag::List(first_number) = tag {
            let form = if first_number.is_some() { Form::NumberedItem } else { Form::Bullet };
            let topic = match introduced {
                Topic::Unknown => topic_at(sections, range.start),
                known => known,
            };
            candidates.extend(items(source).into_iter().map(|step| Candidate {
                form,
                topic,
                step,
            }));
        }
        // Inside a numbered step, "Tasks:" introduces only that step's own details.
        let is_label = tag == Tag::Paragraph
            && source.trim_end().ends_with([':', '*'])
            && !is_in_numbered_step(sections, range.start);
        introduced = if is_label { topic_of(source) } else { Topic::Unknown };
    }
    candidates
}

fn items(list: &str) -> Vec<PlanStep> {
    let mut items = Vec::new();
    let mut end = 0;
    for (event, range) in Parser::new(list).into_offset_iter() {
        if event == Event::Start(Tag::Item) && range.start >= end {
            end = range.end;
            items.push(step(&list[range]));
        }
    }
    items
}

fn is_in_numbered_step(sections: &[Section], offset: usize) -> bool {
    let mut around = sections.iter().filter(|it| it.range.contains(&offset));
    around.any(|it| is_numbered(&it.title) && it.topic == Topic::Unknown)
}

/// The topic of the innermost section around `offset` that has one.
fn topic_at(sections: &[Section], offset: usize) -> Topic {
    let around = sections.iter().rev().filter(|it| it.range.contains(&offset));
    let parts = around.filter(|it| it.topic != Topic::Unknown);
    let mut parts = parts.filter(|it| !is_in_numbered_step(sections, it.range.start));
    parts.next().map_or(Topic::Unknown, |it| it.topic)
}

fn topic_of(label: &str) -> Topic {
    let label = label.to_lowercase();
    let words = label.split(|letter: char| !letter.is_alphabetic());
    let words: Vec<&str> =
        words.filter(|it| !it.is_empty() && !FILLER_WORDS.contains(it)).collect();
    let Some(last) = words.last() else { return Topic::Unknown };
    if words.iter().all(|word| STEPS_WORDS.contains(word)) {
        return Topic::Steps;
    }
    // "Two risks" is an aside, but "3. Write the release notes" is a step.
    let is_aside = match is_numbered(&label) {
        true => words.iter().all(|word| ASIDE_WORDS.contains(word)),
        false => ASIDE_WORDS.contains(last),
    };
    if is_aside { Topic::Aside } else { Topic::Unknown }
}

fn is_numbered(title: &str) -> bool {
    let title = title.to_lowercase();
    title.trim_start_matches("step ").starts_with(|letter: char| letter.is_ascii_digit())
}

fn step(source: &str) -> PlanStep {
    let mut title = String::new();
    for event in Parser::new_ext(source, Options::ENABLE_TASKLISTS) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => title += &text,
            Event::SoftBreak => title.push(' '),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_))
            | Event::Start(Tag::List(_) | Tag::CodeBlock(_))
                if !title.is_empty() =>
            {
                break;
            }
            _ => {}
        }
    }
    let title = title.trim();
    let title = match title.floor_char_boundary(MAX_TITLE_BYTES) {
        cut if cut < title.len() => format!("{}…", &title[..cut]),
        _ => title.to_owned(),
    };
    PlanStep { title, source: source.trim().to_owned() }
}

#[cfg(test)]
mod tests {
    fn titles(plan: &str) -> Vec<String> {
        super::plan_steps(plan).into_iter().map(|step| step.title).collect()
    }

    #[test]
    fn finds_the_steps_however_they_are_written() {
        let listed =
            "# Plan\n- a risk\n\nSteps:\n\n1. Fix **the**\n   `total`\n   - in a.ts\n2. Test\n";
        assert_eq!(titles(listed), ["Fix the total", "Test"]);
        assert_eq!(titles(&listed.replace('\n', "\r\n")), ["Fix the total", "Test"]);
        let headed = "# Plan\n## Step 1: Fix\n1. a detail\n## 2. Test\n## Risks\n";
        assert_eq!(titles(headed), ["Step 1: Fix", "2. Test"]);
        assert_eq!(titles("- [ ] Fix\n- [x] Test\n"), ["Fix", "Test"]);
        assert!(titles("Only words.\n```\n1. code\n```\n").is_empty());
    }

    #[test]
    fn takes_no_other_list_for_steps() {
        for plan in [
            "# Tea\n## Steps\n1. Boil\n2. Steep\n## What could go wrong\n1. Scalding\n",
            "# Tea\n1. Boil\n2. Steep\n## Risks and mitigations\n1. Scalding\n",
            "## Open questions\n1. Milk?\n## Kitchen\n1. Boil\n## Table\n1. Steep\n",
            "1. Boil\n2. Steep\n\nThere are two risks:\n\n1. Scalding\n2. Spilling\n",
            "**Steps**\n- Boil\n- Steep\n\n**Risks**\n1. Scalding\n",
            "## 1. Context\n1. Thirst\n## 2. Steps\n1. Boil\n2. Steep\n## 3. Risks\n1. Scalding\n",
            "## Steps\n1. Boil\n2. Steep\n### Notes\n1. Use soft water\n",
            "1. Boil\n2. Steep\n## Risks\n### 1. Scalding\n",
            "# Fix the release notes\n1. Boil\n2. Steep\n",
        ] {
            assert_eq!(titles(plan), ["Boil", "Steep"], "{plan}");
        }
        assert!(titles("## Risks\n1. Scalding\n").is_empty());
    }

    #[test]
    fn a_numbered_heading_keeps_its_own_lists() {
        let plan =
            "## 1. Boil\nTasks:\n- fill\n### 1.1 Wait\n## 2. Write notes\n### Steps\n1. type\n";
        assert_eq!(titles(plan), ["1. Boil", "2. Write notes"]);
    }
}

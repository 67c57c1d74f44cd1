//! Tells a change that was asked for from a side effect.

use std::collections::HashSet;
use std::sync::LazyLock;

use porthole_browser::{Look, LookedNode};
use regex::Regex;

use crate::blame::Hunk;
use crate::compare::{Change, Kind, Looks, ancestry, label_of, signature, subtree};
use crate::words::{has_phrase, is_number, plain_words, word_set, words, words_beyond};
use crate::work::Request;

/// A prompt has these whatever it is about, so they name no element.
const COMMON_WORDS: &str = "a an and the to of in on at by for from with it is or as all no not \
    new add show make change use page text button btn link input field form label item row col \
    container wrapper content main app box block inline flex grid left right top bottom center \
    small large bold border color active primary secondary default hidden view size style";
/// What a page shows for a value that is missing, whatever the edit holds.
const MISSING_VALUES: [&str; 6] = ["undefined", "null", "nan", "none", "object", "invalid"];
const TEXT_ATTRIBUTES: [&str; 6] =
    ["placeholder", "alt", "title", "aria-label", "value", "options"];
/// The words for a part of a page, or for all elements of a kind, with their tags.
const TAG_WORDS: [(&str, &str); 20] = [
    ("header", "header"),
    ("footer", "footer"),
    ("nav", "nav"),
    ("navbar", "nav"),
    ("navigation", "nav"),
    ("menu", "nav"),
    ("sidebar", "aside"),
    ("table", "table"),
    ("dialog", "dialog"),
    ("modal", "dialog"),
    ("heading", "h1 h2"),
    ("title", "h1"),
    ("headings", "h1 h2 h3 h4 h5 h6"),
    ("buttons", "button"),
    ("links", "a"),
    ("labels", "label"),
    ("inputs", "input textarea select"),
    ("fields", "input textarea select"),
    ("images", "img"),
    ("icons", "svg i"),
];
/// A class such as `sidebar-nav` is named by its first word, if that is one of these.
const REGIONS: [&str; 6] = ["sidebar", "navbar", "header", "footer", "menu", "toolbar"];
/// A value takes its name from a label that lies among so few nodes with it.
const MAX_LABELLED_NODES: usize = 5;

/// One step's looks, with what differs in them.
pub(crate) struct Compared<'a> {
    pub looks: Looks<'a>,
    pub changes: Vec<Change>,
}

pub(crate) struct Intent {
    prompt: Vec<String>,
    prompt_set: HashSet<String>,
    /// The words that the prompt marks as names, by quotes or by a capital in mid-sentence.
    names: HashSet<String>,
    reply: Vec<String>,
    named_tags: HashSet<&'static str>,
    is_about_looks: bool,
    is_about_order: bool,
    is_about_title: bool,
    /// The words that the edit's lines have more often than they had.
    written: HashSet<String>,
    added_text: String,
    has_style_edit: bool,
    /// The signature and the label of each element that was pointed at.
    targets: HashSet<(String, String)>,
    /// Some change in style is on an element that was pointed at or named.
    has_named_style: bool,
}

impl Intent {
    pub fn new(request: &Request, hunks: &[Hunk], all: &[&Compared<'_>]) -> Self {
        static LOOKS: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?i)\b(colou?r|palette|theme|dark|light|font|typograph|spac(e|ing)|padding|margin|layout|look|(re)?design|(re)?styl(e|ing)|round|shadow|bigger|smaller|larger|wider|narrow|bold|italic|underline|align|cent(er|re)|responsive|contrast|background|pretty|prettier|modern|compact|sticky|red|green|blue)";
            Regex::new(pattern).expect("valid")
        });
        static KEEPS_LOOKS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"(?i)\b(refactor|clean ?up|tidy|renam|extract|unused|de-?dup|no visual|the same)",
            )
            .expect("valid")
        });
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"[\w,] \p{Lu}\w*|["'`“‘]\w+["'`”’]"#).expect("valid"));
        let (said, prompt) = (plain_words(&request.text), words(&request.text));
        let has =
            |any: &[&str]| any.iter().any(|word| prompt.iter().any(|it| it.starts_with(word)));
        let is_said = |word: &str| {
            (0..said.len())
                .any(|at| said[at] == word && !(word.ends_with('s') && is_narrowed(&said, at)))
        };
        let named = TAG_WORDS.iter().filter(|(word, _)| is_said(word));
        let mut intent = Self {
            named_tags: named.flat_map(|(_, tags)| tags.split(' ')).collect(),
            is_about_looks: LOOKS.is_match(&request.text) && !KEEPS_LOOKS.is_match(&request.text),
            is_about_order: has(&["sort", "order", "reorder", "move", "swap", "first", "last"]),
            is_about_title: has(&["title", "tab"]),
            prompt_set: prompt.iter().cloned().collect(),
            names: NAME
                .find_iter(&request.text)
                .filter_map(|it| words(it.as_str()).pop())
                .collect(),
            reply: words(&request.reply),
            written: hunks.iter().flat_map(|it| words_beyond(&it.added, &it.removed)).collect(),
            added_text: hunks.iter().map(|it| it.added.as_str()).collect(),
            has_style_edit: hunks.iter().any(Hunk::may_style),
            targets: HashSet::new(),
            has_named_style: false,
            prompt,
        };
        for look in all.iter().flat_map(|it| [it.looks.before, it.looks.after]) {
            intent.targets.extend(targets_in(look).map(|at| identity(look, at)));
        }
        intent.has_named_style = all.iter().any(|it| {
            let mut styles = it.changes.iter().filter(|it| matches!(it.kind, Kind::Style(_)));
            styles.any(|change| intent.is_meant(it.looks, change))
        });
        intent
    }

    pub fn is_asked(&self, compared: &Compared<'_>, change: &Change) -> bool {
        let (looks, Change { before, after, .. }) = (compared.looks, change);
        let is_meant = || self.is_meant(looks, change);
        match &change.kind {
            Kind::Status => looks.after.status < 400,
            Kind::Error | Kind::Obstacle => after.is_empty(),
            Kind::Overflow => !looks.after.overflows,
            Kind::Address => self.says_new_words(change),
            Kind::Title => self.is_about_title || self.is_written(change),
            Kind::Write(_) if before.is_empty() => self.is_written(change),
            Kind::Write(_) => self.names_field(before) || self.says_new_words(change),
            Kind::Removed => is_meant(),
            Kind::Moved => self.is_about_order || is_meant(),
            Kind::Text => is_meant() || self.is_written(change) || self.is_announced(after),
            Kind::Added => {
                // A row that comes to lie under the mouse may show a button that no row showed before.
                let nodes = || change.new.iter().map(|at| &looks.after.nodes[*at]);
                let has_text = nodes().any(|node| !node.text.is_empty());
                let mut telling = nodes().filter(|node| !has_text || !node.text.is_empty());
                let is_new_kind = telling.any(|node| !has_alike(looks.before, node));
                is_meant() || self.is_written(change) || is_new_kind && !is_missing(change)
            }
            Kind::Attribute(name) => {
                let is_text = TEXT_ATTRIBUTES.contains(&name.as_str());
                let is_new =
                    before.is_empty() && self.written.contains(name.trim_start_matches("aria-"));
                let is_set_by_state = ["checked", "disabled", "readonly"].contains(&name.as_str());
                is_meant()
                    || self.says_new_words(change)
                    || is_text && self.is_written(change)
                    || is_new && !is_set_by_state
            }
            Kind::Style(_) => {
                // Stripes and margins follow the order of elements, with no edit to a style.
                let reshapes =
                    |it: &Change| matches!(it.kind, Kind::Added | Kind::Removed | Kind::Moved);
                let follows = !self.has_style_edit && compared.changes.iter().any(reshapes);
                follows || is_meant() || self.is_about_looks && !self.has_named_style
            }
        }
    }

    /// Whether the user pointed at one of the change's elements, or named it.
    fn is_meant(&self, looks: Looks<'_>, change: &Change) -> bool {
        let is_value = matches!(change.kind, Kind::Text);
        looks.nodes(change).any(|(look, at)| {
            self.is_pointed_at(look, at, &change.kind)
                || self.names_text(&look.nodes[at])
                || self.names_part(look, at)
                || is_value && self.names_label_of(look, at)
                || !look.nodes[at].is_item && self.names_content_of(look, at)
        })
    }

    fn is_pointed_at(&self, look: &Look, at: usize, kind: &Kind) -> bool {
        if self.targets.is_empty() {
            return false;
        }
        // The other rows of a list count as the picked one, and so does the same element elsewhere.
        let here: Vec<usize> = targets_in(look).collect();
        let is_its_like = |outer: usize| {
            let own = identity(look, outer);
            let is_row = |target: &usize| is_in_same_list(look, *target, outer);
            here.contains(&outer) || here.iter().any(is_row) || self.targets.contains(&own)
        };
        let holds_target = || here.iter().any(|it| ancestry(look, *it).take(3).any(|it| it == at));
        ancestry(look, at).any(is_its_like) || matches!(kind, Kind::Style(_)) && holds_target()
    }

    fn names_text(&self, node: &LookedNode) -> bool {
        let mut label = words(label_of(node));
        label.retain(|word| !is_number(word));
        let is_telling = |part: &[String]| {
            part.len() > 1 || part.iter().any(|it| !is_common(it) || self.names.contains(it))
        };
        let is_said = |part: &[String]| is_telling(part) && has_phrase(&self.prompt, part);
        is_said(&label) || label.windows(4).any(is_said)
    }

    /// By a tag, an id or a class: of the element, or of a part of the page around it.
    fn names_part(&self, look: &Look, at: usize) -> bool {
        let is_said = |name: &String| {
            let parts = words(name);
            let telling: Vec<_> =
                parts.iter().filter(|it| !is_common(it) && it.len() > 2).collect();
            let is_whole = parts.iter().all(|it| self.prompt_set.contains(it) || it == "btn");
            let is_region =
                |it: &&String| REGIONS.contains(&it.as_str()) && self.prompt_set.contains(*it);
            !telling.is_empty() && is_whole || telling.first().is_some_and(is_region)
        };
        let is_part =
            |outer: &usize| *outer == at || subtree(look, *outer).len() * 2 < look.nodes.len();
        ancestry(look, at).take_while(is_part).map(|outer| &look.nodes[outer]).any(|node| {
            self.named_tags.contains(node.tag.as_str())
                || node.classes.iter().chain([&node.id]).any(is_said)
        })
    }

    fn names_label_of(&self, look: &Look, at: usize) -> bool {
        ancestry(look, at).take(2).any(|outer| self.names_content_of(look, outer))
    }

    fn names_content_of(&self, look: &Look, at: usize) -> bool {
        let nodes = subtree(look, at);
        nodes.len() <= MAX_LABELLED_NODES && nodes.iter().any(|node| self.names_text(node))
    }

    fn names_field(&self, fields: &str) -> bool {
        let name = words(fields.split('=').next().unwrap_or_default());
        has_phrase(&self.prompt, &name)
    }

    fn says_new_words(&self, Change { before, after, .. }: &Change) -> bool {
        let new = word_set(&words_beyond(after, before).join(" "));
        !new.is_empty() && new.is_subset(&self.prompt_set)
    }

    fn is_announced(&self, text: &str) -> bool {
        let phrase = words(text);
        phrase.len() > 1 && (has_phrase(&self.reply, &phrase) || has_phrase(&self.prompt, &phrase))
    }

    /// Whether the agent wrote the new text itself, as against code that yields it.
    fn is_written(&self, change: &Change) -> bool {
        let Change { before, after, .. } = change;
        let is_own = |word: &String| !is_number(word) && self.written.contains(word);
        let is_quoted = after.len() > 3 && self.added_text.contains(after.as_str());
        !is_missing(change) && (is_quoted || words_beyond(after, before).iter().any(is_own))
    }
}

/// "The sidebar links" and "the links in the footer" are not all links.
fn is_narrowed(said: &[String], at: usize) -> bool {
    let leads = ["the", "all", "our", "my", "and", "make", "give", "for", "of", "to", "from"];
    let is_plain = at == 0 || leads.contains(&said[at - 1].as_str());
    !is_plain
        || said.get(at + 1).is_some_and(|next| ["in", "inside", "under"].contains(&next.as_str()))
}

fn is_missing(Change { before, after, .. }: &Change) -> bool {
    words_beyond(after, before).iter().any(|word| MISSING_VALUES.contains(&word.as_str()))
}

fn is_common(word: &str) -> bool {
    COMMON_WORDS.split(' ').any(|common| common == word)
}

fn targets_in(look: &Look) -> impl Iterator<Item = usize> {
    (0..look.nodes.len()).filter(|at| look.nodes[*at].is_target)
}

fn identity(look: &Look, at: usize) -> (String, String) {
    let first = subtree(look, at).iter().map(label_of).find(|label| !label.is_empty());
    let mut label = words(first.unwrap_or_default());
    label.retain(|word| !is_number(word));
    (signature(look, at), label.join(" "))
}

/// Whether two elements stand at the same place in two rows that are alike.
fn is_in_same_list(look: &Look, one: usize, other: usize) -> bool {
    let place = |at: usize| {
        let parent = look.nodes[at].parent.unwrap_or_default();
        look.nodes[parent..at].iter().filter(|it| it.parent == Some(parent)).count()
    };
    for (one, other) in ancestry(look, one).zip(ancestry(look, other)) {
        let (own, others) = (&look.nodes[one], &look.nodes[other]);
        if own.tag != others.tag {
            return false;
        }
        if own.parent == others.parent {
            return ["li", "tr"].contains(&own.tag.as_str()) || own.classes == others.classes;
        }
        if own.classes != others.classes || place(one) != place(other) {
            return false;
        }
    }
    false
}

/// More of what a page had already is its data's doing, where a new kind of element is the edit's.
fn has_alike(look: &Look, node: &LookedNode) -> bool {
    look.nodes.iter().any(|it| it.tag == node.tag && it.classes == node.classes)
}

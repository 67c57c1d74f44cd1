//! Follows `var()` to the declarations that set each variable.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::matched::{Block, Matched, Property};
use crate::inspector::Sheet;

const MAX_FOLLOWED: usize = 100;

static NOT_INHERITED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"@property\s+(--[\w-]+)\s*\{[^}]*inherits\s*:\s*false").expect("a valid pattern")
});

pub struct Variable<'a> {
    pub name: &'a str,
    /// `None` where no rule sets it.
    pub setter: Option<Setter<'a>>,
}

#[derive(Clone, Copy)]
pub struct Setter<'a> {
    pub block: Block<'a>,
    pub property: &'a Property,
    level: usize,
}

/// The variables that some values depend on. Each is followed by those that its own value uses.
pub struct Chains<'a> {
    matched: &'a Matched,
    not_inherited: HashSet<String>,
    seen: HashSet<(&'a str, Option<usize>)>,
    pub variables: Vec<Variable<'a>>,
}

impl<'a> Chains<'a> {
    pub fn new(matched: &'a Matched, sheets: &[Sheet]) -> Self {
        // Chromium's reply has an `@property` rule only if the variable has a value on the element.
        let rules = sheets.iter().flat_map(|sheet| NOT_INHERITED.captures_iter(&sheet.text));
        let not_inherited = rules.map(|found| found[1].to_owned()).collect();
        Self { matched, not_inherited, seen: HashSet::new(), variables: Vec::new() }
    }

    /// A value's variables are those of the element that declares it, which `level` names.
    pub fn follow(&mut self, value: &'a str, level: usize) {
        let mut rest = value;
        for _ in 0..MAX_FOLLOWED {
            let Some((_, arguments)) = rest.split_once("var(") else { return };
            let (name, after) = arguments.split_at(arguments.find([',', ')']).unwrap_or_default());
            let name = name.trim();
            let setter = self.setter(name, level);
            // The fallback counts only where the variable is not set.
            rest = if setter.is_some() { after_call(after) } else { after };
            let falls_back = setter.is_none() && after.starts_with(',');
            if name.starts_with("--") && !falls_back {
                self.add(name, setter);
            }
        }
    }

    fn add(&mut self, name: &'a str, setter: Option<Setter<'a>>) {
        if self.seen.len() >= MAX_FOLLOWED || !self.seen.insert((name, setter.map(|it| it.level))) {
            return;
        }
        // Tailwind's own variables only join its utilities. They lead on to those of the theme.
        if !name.starts_with("--tw-") {
            self.variables.push(Variable { name, setter });
        }
        if let Some(Setter { property, level, .. }) = setter {
            self.follow(&property.value, level);
        }
    }

    fn setter(&self, name: &str, from: usize) -> Option<Setter<'a>> {
        let inherits = self.matched.inherits(name) && !self.not_inherited.contains(name);
        for (level, styles) in self.matched.levels().enumerate().skip(from) {
            let Some((block, property)) = styles.declarations().find(|(_, it)| it.name == name)
            else {
                if inherits {
                    continue;
                }
                return None;
            };
            match property.bare_value() {
                "inherit" => {}
                "unset" if inherits => {}
                "initial" | "unset" => return None,
                _ => return Some(Setter { block, property, level }),
            }
        }
        None
    }
}

/// The text after the parenthesis that closes an open call.
fn after_call(text: &str) -> &str {
    let mut depth = 0;
    for (offset, c) in text.char_indices() {
        match c {
            '(' => depth += 1,
            ')' if depth == 0 => return &text[offset + 1..],
            ')' => depth -= 1,
            _ => {}
        }
    }
    ""
}

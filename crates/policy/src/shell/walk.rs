//! Finds the simple commands and redirects in a syntax tree.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use super::Uncertainty;
use super::invoke::Shell;
use super::lexer::{Lexed, Lexer, Source};
use super::variables::Assignment;
use super::word::{Word, listed};

/// The parser reports progress every hundred steps. Bad input can make it take quadratic time.
const MAX_PARSER_REPORTS: usize = 5000;

const WORD_KINDS: &str = "word string raw_string translated_string ansi_c_string concatenation \
    number expansion simple_expansion command_substitution process_substitution \
    arithmetic_expansion regex extglob_pattern";

/// The words of one command, as written and with what its variables likely hold.
#[derive(Default)]
pub struct Invocation {
    pub words: Vec<Word>,
    pub guessed: Vec<Word>,
    pub assignments: Vec<Assignment>,
    /// A here-document or here-string.
    pub input: Option<Word>,
}

pub fn walk(shell: &mut Shell, text: &str) {
    let Some(tree) = parse(&hide_plain_dollars(text)) else {
        return shell.mark_uncertain(Uncertainty::TooLarge);
    };
    if tree.root_node().has_error() {
        shell.mark_uncertain(Uncertainty::Syntax);
    }
    let source = survey(shell, &tree, text);
    Walker { shell, source: &source }.statement(tree.root_node(), &[]);
}

/// The grammar fails on a `$` that begins no expansion, as in `s/a$/b/`, which bash takes as text.
/// It gets another character there. The words themselves are read from the real text.
fn hide_plain_dollars(text: &str) -> Vec<u8> {
    let mut hidden = text.as_bytes().to_vec();
    // A changed character could make another line look like a here-document's end.
    if text.contains("<<") {
        return hidden;
    }
    for (at, _) in text.match_indices('$') {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let is_plain = after.starts_with(['/', ',', '.', ':', ';', '|', '&', '%', '^', '\\']);
        if is_plain && !before.ends_with('$') && !after.starts_with("\\\n") {
            hidden[at] = b'%';
        }
    }
    hidden
}

fn parse(text: &[u8]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let mut reports = 0;
    let mut limit = |_: &_| {
        reports += 1;
        if reports > MAX_PARSER_REPORTS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut limit);
    let mut read = |at: usize, _| text.get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options))
}

/// Notes where substitutions end, and checks that what passes for a comment is one.
fn survey<'a>(shell: &mut Shell, tree: &Tree, text: &'a str) -> Source<'a> {
    let mut ends = HashMap::new();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        if let Some(opener) = node.child(0).filter(|it| listed("$( <( >(", it.kind())) {
            ends.insert(opener.end_byte() - 1, node.end_byte());
        }
        if node.kind() == "comment" && !starts_a_word(text, node.start_byte()) {
            shell.mark_uncertain(Uncertainty::Syntax);
        }
        pending.extend(node.children(&mut node.walk()));
    }
    Source { text, ends }
}

fn starts_a_word(text: &str, at: usize) -> bool {
    let before = text.get(..at).unwrap_or_default();
    let separated = before.strip_suffix([' ', '\t', '\n', ';', '&', '|', '(', ')', '`']);
    before.is_empty() || separated.is_some_and(|rest| !rest.ends_with('\\'))
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

pub fn is_redirect(node: &Node<'_>) -> bool {
    node.kind().ends_with("_redirect")
}

pub struct Walker<'a> {
    pub shell: &'a mut Shell,
    pub source: &'a Source<'a>,
}

impl Walker<'_> {
    /// The grammar hangs a redirect on a whole list or pipeline, though it is the last command's.
    /// So `redirects` are handed down to that one.
    pub fn statement<'t>(&mut self, node: Node<'t>, redirects: &[Node<'t>]) {
        if !self.shell.descend() {
            return;
        }
        match node.kind() {
            "command" => self.command(node, redirects),
            "test_command" if self.text(node).starts_with("[[") => self.compound(node, redirects),
            "test_command" => self.plain_words(node, redirects),
            "declaration_command" | "unset_command" => self.declaration(node, redirects),
            "variable_assignment" => {
                let assignment = self.assignment(node);
                self.shell.assign(&assignment);
                self.redirect_only(redirects);
            }
            "redirected_statement" => self.redirected(node, redirects),
            "list" => self.list(node, redirects),
            "pipeline" | "negated_command" => self.sequence(&children(node), redirects),
            "c_style_for_statement" => self.counting_loop(node, redirects),
            "subshell" => {
                let folders = self.shell.folders.clone();
                self.compound(node, redirects);
                self.shell.folders = folders;
            }
            _ if is_redirect(&node) => self.redirect_only(&[node]),
            kind if listed(WORD_KINDS, kind) => {
                self.read(node.byte_range());
            }
            _ => self.compound(node, redirects),
        }
        self.shell.ascend();
    }

    fn redirected<'t>(&mut self, node: Node<'t>, outer: &[Node<'t>]) {
        let (mut redirects, bodies): (Vec<_>, Vec<_>) =
            children(node).into_iter().partition(is_redirect);
        redirects.extend(outer);
        match bodies.as_slice() {
            [] => self.redirect_only(&redirects),
            [body] => self.statement(*body, &redirects),
            several => self.sequence(several, &redirects),
        }
    }

    /// A long `a && b && c` nests to the left, and is unrolled so as not to count as deep.
    fn list<'t>(&mut self, node: Node<'t>, redirects: &[Node<'t>]) {
        let mut steps = Vec::new();
        let mut first = node;
        while first.kind() == "list" {
            let [left, .., right] = children(first)[..] else { break };
            let after_success = first.children(&mut first.walk()).any(|it| it.kind() == "&&");
            steps.push((right, after_success));
            first = left;
        }
        if steps.is_empty() {
            return self.compound(node, redirects);
        }
        self.statement(first, &[]);
        while let Some((step, after_success)) = steps.pop() {
            if !after_success {
                self.shell.folders.allow_for_failure();
            }
            self.statement(step, if steps.is_empty() { redirects } else { &[] });
            if !after_success {
                self.shell.folders.allow_for_failure();
            }
        }
    }

    /// In `cd a && (b; c)` a failure inside cannot undo the `cd`, which a checkpoint remembers.
    fn sequence<'t>(&mut self, statements: &[Node<'t>], redirects: &[Node<'t>]) {
        let earlier = self.shell.folders.checkpoint();
        for (index, statement) in statements.iter().enumerate() {
            let is_last = index + 1 == statements.len();
            self.statement(*statement, if is_last { redirects } else { &[] });
            self.shell.folders.allow_for_failure();
        }
        self.shell.folders.release(earlier);
    }

    fn compound<'t>(&mut self, node: Node<'t>, redirects: &[Node<'t>]) {
        self.redirect_only(redirects);
        if let Some(variable) = node.child_by_field_name("variable") {
            let name = self.text(variable).to_owned();
            self.shell.assign(&Assignment { name, value: Word::computed("…") });
        }
        self.sequence(&children(node), &[]);
    }

    /// The head of `for ((…))` is arithmetic, where only substitutions matter.
    fn counting_loop<'t>(&mut self, node: Node<'t>, redirects: &[Node<'t>]) {
        let Some(body) = node.child_by_field_name("body") else {
            return self.compound(node, redirects);
        };
        self.read(node.start_byte()..body.start_byte());
        self.statement(body, redirects);
    }

    fn command<'t>(&mut self, node: Node<'t>, outer: &[Node<'t>]) {
        let mut invocation = Invocation::default();
        let mut redirects = Vec::new();
        let mut stretch: Option<Range<usize>> = None;
        for child in children(node) {
            if is_redirect(&child) {
                redirects.push(child);
                self.add_words(stretch.take(), &mut invocation);
            } else if child.kind() == "variable_assignment" {
                invocation.assignments.push(self.assignment(child));
            } else {
                stretch.get_or_insert(child.byte_range()).end = child.end_byte();
            }
        }
        self.add_words(stretch.map(|stretch| stretch.start..node.end_byte()), &mut invocation);
        redirects.extend(outer);
        self.invoke(invocation, &redirects);
    }

    fn plain_words<'t>(&mut self, node: Node<'t>, redirects: &[Node<'t>]) {
        let mut invocation = Invocation::default();
        self.add_words(Some(node.byte_range()), &mut invocation);
        self.invoke(invocation, redirects);
    }

    /// Unlike other commands, a declaration may hold the parentheses of an array.
    fn declaration<'t>(&mut self, node: Node<'t>, redirects: &[Node<'t>]) {
        let is_array = |child: &Node<'_>| {
            child.child_by_field_name("value").is_some_and(|value| value.kind() == "array")
        };
        if !children(node).iter().any(is_array) {
            return self.plain_words(node, redirects);
        }
        let words = self.read(node.byte_range()).words;
        self.invoke(Invocation { guessed: words.clone(), words, ..Default::default() }, redirects);
    }

    fn assignment(&mut self, node: Node<'_>) -> Assignment {
        let lexed = self.read(node.byte_range());
        let is_array = node.child_by_field_name("value").is_some_and(|it| it.kind() == "array");
        if !is_array && (lexed.operator.is_some() || lexed.words.len() != 1) {
            self.shell.mark_uncertain(Uncertainty::Syntax);
        }
        let guessed = self.lexer(node.byte_range()).guessing().words().words;
        let written = self.text(node);
        guessed.first().and_then(Assignment::parse).unwrap_or_else(|| {
            let name = written.split(['[', '=']).next().unwrap_or_default().to_owned();
            Assignment { name, value: Word::computed("…") }
        })
    }

    pub fn add_words(&mut self, range: Option<Range<usize>>, invocation: &mut Invocation) {
        let Some(range) = range else { return };
        let mut lexed = self.read(range.clone());
        let mut guessed = self.lexer(range.clone()).guessing().words().words;
        if let Some((at, count)) = lexed.operator {
            // Bash ends the command here, though the grammar did not.
            lexed.words.truncate(count);
            guessed.truncate(count);
            self.shell.mark_uncertain(Uncertainty::Syntax);
            let rest = self.source.text.get(at..range.end).unwrap_or_default();
            self.shell.run_in_subshell(rest.trim_start_matches([';', '&', '|']));
        }
        invocation.words.extend(lexed.words);
        invocation.guessed.extend(guessed);
    }

    /// Reads words, and follows the substitutions in them.
    fn read(&mut self, range: Range<usize>) -> Lexed {
        let lexed = self.lexer(range).words();
        self.follow(lexed)
    }

    pub fn follow(&mut self, lexed: Lexed) -> Lexed {
        if let Some(uncertainty) = lexed.uncertainty {
            self.shell.mark_uncertain(uncertainty);
        }
        for script in &lexed.nested {
            self.shell.run_in_subshell(script);
        }
        lexed
    }

    pub fn lexer(&self, range: Range<usize>) -> Lexer<'_> {
        Lexer::new(self.source, range, &self.shell.variables)
    }

    pub fn text(&self, node: Node<'_>) -> &str {
        self.source.text.get(node.byte_range()).unwrap_or_default()
    }
}

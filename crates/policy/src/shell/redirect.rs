//! Redirects and here-documents.

use tree_sitter::Node;

use super::walk::{Invocation, Walker, children, is_redirect};
use super::word::{Word, listed};
use super::{Uncertainty, Usage};

impl Walker<'_> {
    pub fn redirect_only(&mut self, redirects: &[Node<'_>]) {
        if !redirects.is_empty() {
            self.invoke(Invocation::default(), redirects);
        }
    }

    pub fn invoke(&mut self, mut invocation: Invocation, redirects: &[Node<'_>]) {
        let mut following = Vec::new();
        for redirect in redirects {
            self.redirect(*redirect, &mut invocation, &mut following);
        }
        self.shell.invoke(&invocation);
        for statement in following {
            self.statement(statement, &[]);
        }
    }

    /// The grammar puts the rest of the line into a redirect: more arguments, and after a
    /// here-document's marker even more commands, which go to `following`.
    fn redirect<'t>(
        &mut self,
        node: Node<'t>,
        invocation: &mut Invocation,
        following: &mut Vec<Node<'t>>,
    ) {
        if node.kind() == "heredoc_redirect" {
            return self.here_document(node, invocation, following);
        }
        let Some(operator) = node.children(&mut node.walk()).find(|child| !child.is_named()) else {
            return self.shell.mark_uncertain(Uncertainty::Syntax);
        };
        let mut rest = Invocation::default();
        self.add_words(Some(operator.end_byte()..node.end_byte()), &mut rest);

        let targets = usize::from(!listed("<&- >&-", operator.kind()));
        for target in rest.words.iter().take(targets).chain(rest.guessed.iter().take(targets)) {
            let is_descriptor = target.text.chars().all(|it| it.is_ascii_digit() || it == '-');
            match operator.kind() {
                "<<<" => {
                    invocation.input.get_or_insert(target.clone());
                }
                "<&" | ">&" if is_descriptor => {}
                "<" | "<&" => self.shell.use_path(target, Usage::Read),
                _ => self.shell.use_path(target, Usage::Write),
            }
        }
        invocation.words.extend(rest.words.into_iter().skip(targets));
        invocation.guessed.extend(rest.guessed.into_iter().skip(targets));
    }

    fn here_document<'t>(
        &mut self,
        node: Node<'t>,
        invocation: &mut Invocation,
        following: &mut Vec<Node<'t>>,
    ) {
        let last_argument = node.children_by_field_name("argument", &mut node.walk()).last();
        let (mut marker, mut closed) = (String::new(), false);
        for child in children(node) {
            match child.kind() {
                "file_descriptor" => {}
                "heredoc_start" => marker = self.text(child).to_owned(),
                "heredoc_body" => invocation.input = Some(self.body(child, &marker)),
                "heredoc_end" => closed = self.text(child) == marker.replace(QUOTES, ""),
                _ if is_redirect(&child) => self.redirect(child, invocation, following),
                _ if last_argument.is_some_and(|last| child.end_byte() <= last.end_byte()) => {
                    self.add_words(Some(child.byte_range()), invocation);
                }
                _ => following.push(child),
            }
        }
        if !closed {
            self.shell.mark_uncertain(Uncertainty::Syntax);
        }
    }

    fn body(&mut self, node: Node<'_>, marker: &str) -> Word {
        if marker.contains(QUOTES) {
            return Word::literal(self.text(node));
        }
        let lexed = self.lexer(node.byte_range()).document();
        self.follow(lexed).words.pop().unwrap_or_default()
    }
}

/// Any of these in a here-document's marker turns off expansion in its body.
const QUOTES: [char; 3] = ['\'', '"', '\\'];

use porthole_protocol::{Effect, Image, Label, Note, Tone, View};

/// What a call gives: content for the model, a view for the user, and effects for the session.
#[derive(Debug, Default)]
pub struct Output {
    /// The text for the model. The pipeline truncates it, and saves the whole to a file.
    pub text: String,
    /// Images for the model. A model without vision does not get them.
    pub images: Vec<Image>,
    /// The call ran, but went badly: a command exited with an error, say.
    pub failed: bool,
    /// Replaces the plan's preview.
    pub view: Option<View>,
    /// Replaces the plan's label.
    pub label: Option<Label>,
    pub note: Option<Note>,
    pub effects: Vec<Effect>,
}

impl Output {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn view(mut self, view: View) -> Self {
        self.view = Some(view);
        self
    }

    pub fn note(mut self, tone: Tone, text: impl Into<String>) -> Self {
        self.note = Some(Note::new(tone, text));
        self
    }

    pub fn effect(mut self, effect: Effect) -> Self {
        self.effects.push(effect);
        self
    }
}

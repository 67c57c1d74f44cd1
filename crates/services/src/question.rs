//! The one question that confirms all of an app's commands.

use porthole_protocol::{Approval, Confinement, Label, View};

use crate::App;

pub(crate) fn about(app: &App, is_sandboxed: bool) -> Approval {
    let names: Vec<&str> = app.services.iter().map(|service| service.name.as_str()).collect();
    let (question, subject) = match names.as_slice() {
        [] => ("Set this project up?", "its packages".to_owned()),
        _ => ("Run this project’s services?", names.join(", ")),
    };
    Approval {
        question: question.to_owned(),
        label: Label::new("Starting", "Started", subject),
        preview: Some(View::Code { language: "bash".to_owned(), code: app.script() }),
        reason: "Porthole runs these commands when they are needed, in every chat and card. \
                 Services and migrations get the secrets of .env files."
            .to_owned(),
        always: app.answers(),
        confinement: Some(if is_sandboxed {
            Confinement::Sandboxed
        } else {
            Confinement::Unsandboxed
        }),
    }
}

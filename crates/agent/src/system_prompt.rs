//! The system prompt. It holds nothing that changes from step to step, so that providers' caches hit.

use std::path::Path;

const BASE_PROMPT: &str = include_str!("system_prompt.md");

pub struct SystemPrompt<'a> {
    pub root: &'a Path,
    /// The operating system, such as "linux".
    pub system: &'a str,
    /// The other machine that the project is on, if it is on one.
    pub location: Option<&'a str>,
    /// How its app is started, in whole sentences.
    pub services: Option<String>,
    pub gate: Option<&'a str>,
    /// The project's frameworks, such as "react 19".
    pub stack: &'a [String],
    /// The agent's own prompt.
    pub role: Option<&'a str>,
    /// Files such as `AGENTS.md`, each with its text.
    pub instructions: Vec<(&'a Path, &'a str)>,
}

impl SystemPrompt<'_> {
    pub fn render(&self) -> String {
        let mut sections = vec![BASE_PROMPT.trim_end().to_owned(), self.environment()];
        sections.extend(self.role.map(str::to_owned));
        for (path, text) in &self.instructions {
            let name = porthole_workspace::display_path(self.root, path);
            sections.push(format!("# Instructions from {name}\n\n{}", text.trim()));
        }
        sections.join("\n\n")
    }

    fn environment(&self) -> String {
        let root = self.root.display();
        let system = self.system;
        let today = jiff::ZonedDateTime::now().date();
        let mut text = format!("The project is {root}, on {system}. Today is {today}.");
        if let Some(location) = self.location {
            text += &format!(
                " Files and commands are on another machine ({location}), and the browser is on the \
                 user's. Open a server at the URL that Porthole reports for it."
            );
        }
        if !self.stack.is_empty() {
            text += &format!(" It uses {}.", self.stack.join(", "));
        }
        if let Some(services) = &self.services {
            text += &format!(" {services}");
        }
        if let Some(gate) = self.gate {
            text += &format!(" When you finish, the gate `{gate}` runs, and it has to pass.");
        }
        text
    }
}

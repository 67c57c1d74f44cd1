//! Takes a prompt in: checks it, attaches its files, and starts or steers a turn.

use std::path::Path;
use std::sync::Arc;

use porthole_project::{LoadedProject, mcp_servers};
use porthole_protocol::request::SendPrompt;
use porthole_protocol::{
    Attachment, Effect, Handle, Prompt, SessionId, SessionSummary, bad_request,
};
use porthole_session::keep_image;
use porthole_turns::attach_loop;
use porthole_workspace::{Workspace, display_path};

use crate::titles::title_of;
use crate::{Chats, Result, commands, prompt_hooks};

const MAX_PROMPT_BYTES: usize = 2_000_000;
const MAX_ATTACHED_BYTES: u64 = 20_000_000;
/// Of a longer file the model gets this much, and reads the rest itself.
const ATTACHED_TEXT: porthole_tool::Limits = porthole_tool::Limits::FULL;

impl Handle<Chats> for SendPrompt {
    async fn handle(mut self, chats: &Chats) -> Result<SessionSummary> {
        let mut project = chats.projects.load(&self.project).await?;
        if let Some(id) = &self.session {
            check_belongs(&chats.store.session(id).await?, &project)?;
            project = chats.worktrees.for_session(project, id).await?;
        }
        for name in &self.files {
            let attachment = chats.attach(project.workspace.as_ref(), name).await?;
            self.prompt.attachments.push(attachment);
        }
        check(&self.prompt)?;
        let id = self.session.clone().unwrap_or_else(SessionId::generate);
        if !project.settings.hooks.is_empty() {
            let worker = chats.turns.chosen_worker(&project, &id, &self.choices).await?;
            // Another agent runs its own hooks.
            if worker.model().is_some() {
                Box::pin(prompt_hooks::run(&mut self, &id, &project)).await?;
            }
        }
        Box::pin(commands::expand(&mut self, &project)).await?;
        let from_server =
            commands::expand_mcp_prompt(&self.prompt.text, &mcp_servers(&project)).await?;
        self.prompt.attachments.extend(from_server);
        // The chat's title is made from it, and a card keeps it.
        self.prompt = project.mask(self.prompt).await?;

        if self.choices.r#loop.is_some() && chats.sessions.active(&id).await.is_some() {
            return Err(bad_request(
                "A loop cannot start or end in mid-turn. Stop the agent first",
            ));
        }
        if !chats.steer(&id, &self).await? {
            match &project.card {
                Some(card) => {
                    chats.cards.send_prompt(&project, card, self.prompt, self.choices).await?
                }
                None => chats.begin(&project, &id, self).await?,
            }
        }
        chats.sessions.summary(&id).await
    }
}

impl Chats {
    async fn steer(&self, id: &SessionId, sent: &SendPrompt) -> Result<bool> {
        match self.sessions.active(id).await {
            Some(session) => {
                if let Some(preset) = sent.choices.preset {
                    session.tighten_preset(preset);
                }
                session.steer(sent.prompt.clone(), sent.choices.mode).await
            }
            None => Ok(false),
        }
    }

    /// All that can fail comes before the session is made, so that a failure leaves none behind.
    async fn begin(
        &self,
        project: &LoadedProject,
        id: &SessionId,
        mut sent: SendPrompt,
    ) -> Result<()> {
        if sent.session.is_some() {
            self.worktrees.check_has_worktree(project, id).await?;
            self.worktrees.of_chat(&project.root, id).refresh().await?;
        }
        attach_loop(project, id, &sent.choices, &mut sent.prompt).await?;
        let worker = self.turns.chosen_worker(project, id, &sent.choices).await?;
        let setup = self.turns.set_up(project, id, &sent.choices, worker.clone()).await?;

        let _lock = self.sessions.locks.lock(id).await;
        // Finding the model can take long enough for another prompt to have begun a turn.
        if self.steer(id, &sent).await? {
            return Ok(());
        }
        if sent.session.is_none() {
            self.store.create_session(id, &project.root, &title_of(&sent.prompt), false).await?;
        }
        self.turns.start(id, sent.prompt.clone(), setup).await?;
        if let Some(model) = worker.model().filter(|_| sent.session.is_none()) {
            self.retitle_after_turn(id, &sent.prompt, Arc::clone(model));
        }
        Ok(())
    }

    /// The person named the file, so no rule is asked.
    async fn attach(&self, workspace: &dyn Workspace, name: &str) -> Result<Attachment> {
        let cannot = |error| bad_request(format!("{name} cannot be attached: {error}"));
        let file = workspace.resolve(Path::new(name)).await.map_err(cannot)?;
        let bytes = workspace.read(&file, MAX_ATTACHED_BYTES).await.map_err(cannot)?;
        if porthole_decode::is_picture(&bytes) {
            return Ok(Attachment::Image { image: keep_image(&self.store, bytes).await? });
        }
        let path = display_path(workspace.root(), &file);
        let text = porthole_text::decode(&bytes).text;
        Ok(match excerpt(&bytes, &text) {
            Some(text) => Attachment::File { path, text, effect: None },
            None => {
                let seen = Effect::Seen { path: file, hash: porthole_text::content_hash(&bytes) };
                Attachment::File { path, text: text.into_owned(), effect: Some(seen) }
            }
        })
    }
}

/// What stands in for a file that cannot be attached whole.
fn excerpt(bytes: &[u8], text: &str) -> Option<String> {
    if porthole_text::is_binary(bytes) || text.starts_with("%PDF-") {
        return Some("[This is not plain text. Open it with read.]".to_owned());
    }
    let ends = porthole_text::ends(text, ATTACHED_TEXT.lines, ATTACHED_TEXT.bytes)?;
    Some(format!("{}\n[The middle is left out. Use read for it.]\n{}", ends.head, ends.tail))
}

fn check(prompt: &Prompt) -> Result<()> {
    if prompt.text.trim().is_empty() && prompt.attachments.is_empty() {
        return Err(bad_request("The prompt is empty. Say what you would like done"));
    }
    if prompt.text.len() > MAX_PROMPT_BYTES {
        return Err(bad_request(
            "The prompt is over 2 MB. Save the text to a file, and name the file in the prompt",
        ));
    }
    Ok(())
}

fn check_belongs(session: &SessionSummary, project: &LoadedProject) -> Result<()> {
    if session.project != project.root {
        let (id, folder) = (&session.id, session.project.display());
        return Err(bad_request(format!("Session {id} belongs to {folder}. Continue it there")));
    }
    if session.tour {
        return Err(bad_request("The tour's replies are played from a file. Start a new chat"));
    }
    Ok(())
}

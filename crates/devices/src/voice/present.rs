use std::path::Path;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use porthole_protocol::request::{ActOnVoice, EnterVoice, ListVoiceDevices, Say, Transcribe};
use porthole_protocol::{Check, Handle, SessionId, Update, VoiceAction, VoiceDevices};
use porthole_tool::Registry;
use porthole_voice::{Conversation, DECLARATION, VoiceUpdateTool, project_names};
use porthole_workspace::Grep;

use crate::{Devices, Result};

/// A folder that takes longer to search is hardly one project, and gives no names.
const MAX_SEARCH: Duration = Duration::from_secs(3);

impl Handle<Devices> for EnterVoice {
    async fn handle(self, devices: &Devices) -> Result<()> {
        let config = devices.projects.settings(Some(&self.project)).await?.config.voice;
        let chat = match self.session {
            Some(session) => Some(devices.conversation(session).await?),
            None => None,
        };
        devices.voice.enter(config, self.devices, chat);
        // Searching a large project must not keep the microphone shut.
        let devices = devices.clone();
        tokio::spawn(async move {
            devices.voice.prime(devices.names_in(&self.project).await.unwrap_or_default());
        });
        Ok(())
    }
}

impl Handle<Devices> for ActOnVoice {
    async fn handle(self, devices: &Devices) -> Result<()> {
        Ok(devices.voice.act(self.action)?)
    }
}

impl Handle<Devices> for ListVoiceDevices {
    async fn handle(self, _: &Devices) -> Result<VoiceDevices> {
        Ok(porthole_voice::list_devices().await?)
    }
}

impl Handle<Devices> for Transcribe {
    async fn handle(self, devices: &Devices) -> Result<String> {
        let config = devices.projects.settings(self.project.as_deref()).await?.config.voice;
        let names = match &self.project {
            Some(project) => devices.names_in(project).await,
            None => None,
        };
        Ok(devices.voice.speech(config).transcribe(&self.file, &names.unwrap_or_default()).await?)
    }
}

impl Handle<Devices> for Say {
    async fn handle(self, devices: &Devices) -> Result<()> {
        let config = devices.projects.settings(self.project.as_deref()).await?.config.voice;
        Ok(match self.out {
            Some(file) => devices.voice.speech(config).record(&self.text, &file).await,
            None => devices.voice.say(config, &self.text).await,
        }?)
    }
}

impl Devices {
    pub fn follow_voice(self) -> Result<BoxStream<'static, Update>> {
        Ok(self.voice.watch().map(|update| Update::Voice { update }).boxed())
    }

    pub(crate) fn offer_voice(&self, session: &SessionId, tools: &mut Registry) {
        if self.voice.is_on_in(session) {
            tools.add(VoiceUpdateTool(self.voice.clone()));
        }
    }

    pub fn leave_voice(&self) {
        _ = self.voice.act(VoiceAction::Leave);
    }

    async fn conversation(&self, session: SessionId) -> Result<Conversation> {
        let updates = self.projects.sessions.clone().follow(session.clone(), 0).await?;
        let (devices, stopped) = (self.clone(), session.clone());
        let stop_turn = Box::new(move || {
            let (devices, id) = (devices.clone(), stopped.clone());
            tokio::spawn(async move { devices.projects.sessions.stop(&id).await });
        });
        Ok(Conversation { session, updates, stop_turn })
    }

    async fn names_in(&self, project: &Path) -> Option<String> {
        let workspace = self.projects.workspace(project).await.ok()?;
        let search = Grep {
            pattern: DECLARATION.to_owned(),
            path: workspace.root().to_owned(),
            include: None,
            ignore_case: false,
            context: 0,
        };
        let found = tokio::time::timeout(MAX_SEARCH, workspace.grep(search)).await.ok()?;
        let files = found.ok()?.files.items;
        let declarations = files.iter().flat_map(|file| {
            file.lines.iter().map(|line| (file.path.as_path(), line.text.as_str()))
        });
        Some(project_names(declarations))
    }
}

pub async fn check_sound() -> Check {
    let (devices, phonemiser) =
        tokio::join!(porthole_voice::check_devices(), porthole_voice::check_phonemiser());
    match devices.and(phonemiser) {
        Ok(()) => Check::found("sound", "A microphone, a speaker and espeak-ng"),
        Err(error) => Check::missing("sound", "Voice mode is not ready.", error),
    }
}

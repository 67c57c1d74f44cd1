//! Voice mode: one microphone, one speaker, and the chat that they belong to.

mod listening;
mod narrator;
mod speaking;
mod transcriber;

use std::sync::Arc;

use futures::StreamExt;
use futures::stream::BoxStream;
use listening::Listening;
pub use narrator::Conversation;
use parking_lot::Mutex;
use porthole_config::VoiceConfig;
use porthole_protocol::{DeviceChoice, Millis, SessionId, VoiceAction, VoiceState, VoiceUpdate};
use speaking::SpeechQueue;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::sentences::speakable;
use crate::speech::Speech;
use crate::status::Status;
use crate::{Result, VoiceError};

#[derive(Clone, Default)]
pub struct Voice {
    status: Status,
    mode: Arc<Mutex<Option<Mode>>>,
    watchers: Arc<Mutex<usize>>,
}

/// Dropping this ends its tasks, closes the devices and frees the models.
struct Mode {
    shared: Arc<Shared>,
    speech_queue: SpeechQueue,
    listening: Option<Listening>,
    following: Following,
    _tasks: [AbortOnDropHandle<()>; 2],
}

/// The state that listening and speaking share.
struct Shared {
    speech: Speech,
    status: Status,
    devices: Mutex<DeviceChoice>,
    names: Mutex<String>,
    /// Porthole does not speak over the user.
    user_is_talking: watch::Sender<bool>,
}

enum Following {
    /// A chat that has no session yet. Once it has, what happened since is read out.
    NewChat {
        since: Millis,
    },
    Session {
        id: SessionId,
        _narrator: AbortOnDropHandle<()>,
    },
}

impl Voice {
    /// Speech models for use outside voice mode. Their downloads show in [`Self::watch`] too.
    pub fn speech(&self, config: VoiceConfig) -> Speech {
        Speech::new(config, self.status.clone())
    }

    /// Whether the user is talking with that session, or with a chat that may become it.
    pub fn is_on_in(&self, session: &SessionId) -> bool {
        self.mode.lock().as_ref().is_some_and(|mode| match &mode.following {
            Following::NewChat { .. } => true,
            Following::Session { id, .. } => id == session,
        })
    }

    /// Voice mode ends with its last watcher, so that a closed page leaves no microphone open.
    pub fn watch(&self) -> BoxStream<'static, VoiceUpdate> {
        *self.watchers.lock() += 1;
        let watcher = Watcher(self.clone());
        self.status.watch().inspect(move |_| _ = &watcher).boxed()
    }

    pub fn enter(&self, config: VoiceConfig, devices: DeviceChoice, chat: Option<Conversation>) {
        let mut slot = self.mode.lock();
        let kept = slot.take().filter(|mode| *mode.shared.speech.config() == config);
        let mode =
            slot.insert(kept.unwrap_or_else(|| Mode::begin(self.speech(config), &self.status)));
        let before = std::mem::replace(&mut *mode.shared.devices.lock(), devices.clone());
        if before.microphone != devices.microphone && self.status.state().hands_free {
            mode.listen(true);
        }
        mode.follow(chat);
    }

    /// Words for the recogniser to expect.
    pub fn prime(&self, names: String) {
        if let Some(mode) = self.mode.lock().as_ref() {
            *mode.shared.names.lock() = names;
        }
    }

    pub fn act(&self, action: VoiceAction) -> Result<()> {
        let mut slot = self.mode.lock();
        match (action, slot.as_mut()) {
            (VoiceAction::Listen { hands_free }, Some(mode)) => mode.listen(hands_free),
            (VoiceAction::Listen { .. }, None) => return Err(VoiceError::Off),
            (VoiceAction::Finish, Some(mode)) => mode.listening.iter().for_each(Listening::finish),
            (VoiceAction::Cancel, Some(mode)) => mode.listening.iter().for_each(Listening::cancel),
            (VoiceAction::Hush, Some(mode)) => mode.speech_queue.hush(),
            (VoiceAction::Leave, _) | (_, None) => {
                *slot = None;
                self.status.change(|state| *state = VoiceState::default());
            }
        }
        Ok(())
    }

    /// Speaks the prose of a Markdown text, and returns when it has been heard.
    pub async fn say(&self, config: VoiceConfig, text: &str) -> Result<()> {
        let pieces = speakable(text, true);
        if pieces.is_empty() {
            return Err(VoiceError::NothingToSay);
        }
        let in_use = self.mode.lock().as_ref().map(|mode| Arc::clone(&mode.shared));
        let shared = in_use.unwrap_or_else(|| Shared::new(self.speech(config), &self.status));
        speaking::speak(&shared, futures::stream::iter(pieces)).await
    }

    /// Adds a line to what voice mode is saying.
    pub(crate) fn announce(&self, text: &str) -> Result<()> {
        let mode = self.mode.lock();
        mode.as_ref().ok_or(VoiceError::Off)?.speech_queue.turn().say(speakable(text, true));
        Ok(())
    }
}

impl Mode {
    fn begin(speech: Speech, status: &Status) -> Self {
        let shared = Shared::new(speech, status);
        status.change(|state| {
            *state = VoiceState { on: true, preparing: true, ..Default::default() }
        });
        let (speech_queue, speaking) = SpeechQueue::new(Arc::clone(&shared));
        let preparing = Arc::clone(&shared);
        let preparing = spawn(async move {
            if let Err(error) = preparing.speech.prepare().await {
                preparing.status.report(error);
            }
            preparing.status.change(|state| state.preparing = false);
        });
        let following = Following::NewChat { since: now() };
        Self {
            shared,
            speech_queue,
            listening: None,
            following,
            _tasks: [spawn(speaking), preparing],
        }
    }

    fn listen(&mut self, hands_free: bool) {
        self.speech_queue.hush();
        let before = self.listening.take();
        self.listening = Some(Listening::begin(Arc::clone(&self.shared), hands_free, before));
    }

    fn follow(&mut self, chat: Option<Conversation>) {
        let since = match (&self.following, &chat) {
            (Following::NewChat { .. }, None) => return,
            (Following::NewChat { since }, Some(_)) => *since,
            (Following::Session { id, .. }, Some(chat)) if *id == chat.session => return,
            (Following::Session { .. }, _) => {
                self.speech_queue.hush();
                now()
            }
        };
        self.following = chat.map_or(Following::NewChat { since }, |chat| {
            let id = chat.session.clone();
            let narrating = narrator::narrate(
                chat,
                since,
                self.speech_queue.clone(),
                self.shared.status.watch(),
            );
            Following::Session { id, _narrator: spawn(narrating) }
        });
    }
}

impl Shared {
    fn new(speech: Speech, status: &Status) -> Arc<Self> {
        Arc::new(Self {
            speech,
            status: status.clone(),
            devices: Mutex::default(),
            names: Mutex::default(),
            user_is_talking: watch::Sender::new(false),
        })
    }
}

struct Watcher(Voice);

impl Drop for Watcher {
    fn drop(&mut self) {
        let mut watchers = self.0.watchers.lock();
        *watchers -= 1;
        if *watchers == 0 {
            _ = self.0.act(VoiceAction::Leave);
        }
    }
}

fn spawn(task: impl Future<Output = ()> + Send + 'static) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(task))
}

fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}

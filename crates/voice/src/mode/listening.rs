//! From the open microphone to words. The listener cuts the sound into phrases for the transcriber,
//! and never waits for it.

use std::sync::Arc;

use porthole_protocol::{Millis, VoiceUpdate};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::Shared;
use super::transcriber::{Sound, transcribe};
use crate::audio::{FRAME_MS, FRAME_SAMPLES, Frame, MAX_RECORDING_MINUTES, loudness};
use crate::devices::Microphone;
use crate::phrases::{Phrase, Phrases};
use crate::{Result, VoiceError};

/// Hands-free, a pause of this length sends what was said.
const UTTERANCE_PAUSE_MS: i64 = 1100;
/// How often the phrase that is being said is transcribed, so that its words appear.
const PREVIEW_FRAMES: i64 = 1200 / FRAME_MS;
/// A pause of this length may be the end, so the model begins on what it has.
const PREVIEW_PAUSE_MS: i64 = 190;
const MAX_UTTERANCE_FRAMES: i64 = MAX_RECORDING_MINUTES as i64 * 60_000 / FRAME_MS;
const LEVEL_FRAMES: i64 = 4;
const METER_FLOOR_DB: f32 = -60.0;

pub struct Listening {
    finish: CancellationToken,
    cancel: CancellationToken,
    task: AbortOnDropHandle<()>,
}

impl Listening {
    /// What was said `before` is still delivered, and first.
    pub(super) fn begin(shared: Arc<Shared>, hands_free: bool, before: Option<Self>) -> Self {
        let (finish, cancel) = (CancellationToken::new(), CancellationToken::new());
        let (finished, cancelled) = (finish.clone(), cancel.clone());
        let microphone = Microphone::open(shared.devices.lock().microphone.clone());
        let task = super::spawn(async move {
            if let Some(before) = before {
                before.finish();
                _ = before.task.await;
            }
            cancelled.run_until_cancelled(listen(&shared, microphone, hands_free, &finished)).await;
            shared.user_is_talking.send_replace(false);
        });
        Self { finish, cancel, task }
    }

    pub fn finish(&self) {
        self.finish.cancel();
    }

    pub fn cancel(&self) {
        self.cancel.cancel();
    }
}

async fn listen(
    shared: &Shared,
    microphone: Microphone,
    hands_free: bool,
    finish: &CancellationToken,
) {
    let _over = shared.status.on_drop(|state| {
        (state.listening, state.hands_free, state.transcribing) = (false, false, false);
    });
    shared.user_is_talking.send_replace(!hands_free);
    let (sounds, heard) = mpsc::unbounded_channel();
    let listener = Listener {
        shared,
        hands_free,
        sounds,
        phrases: Phrases::new(),
        frames: 0,
        has_spoken: false,
        utterance_frames: 0,
        preview_is_whole: false,
        preview_is_stale: CancellationToken::new(),
    };
    tokio::join!(listener.listen(microphone, finish), transcribe(shared, heard));
}

struct Listener<'a> {
    shared: &'a Shared,
    hands_free: bool,
    sounds: mpsc::UnboundedSender<Sound>,
    phrases: Phrases,
    frames: i64,
    /// Speech was heard since the last utterance ended.
    has_spoken: bool,
    utterance_frames: i64,
    /// The last preview holds all of the phrase that is being said.
    preview_is_whole: bool,
    preview_is_stale: CancellationToken,
}

impl Listener<'_> {
    async fn listen(mut self, mut microphone: Microphone, finish: &CancellationToken) {
        if let Err(error) = self.capture(&mut microphone, finish).await {
            self.shared.status.report(error);
        }
        if let Some(phrase) = self.phrases.cut() {
            self.send_phrase(phrase);
        }
        self.end_utterance();
        self.shared.status.change(|state| (state.listening, state.hands_free) = (false, false));
    }

    async fn capture(
        &mut self,
        microphone: &mut Microphone,
        finish: &CancellationToken,
    ) -> Result<()> {
        while let Some(captured) = finish.run_until_cancelled(microphone.next()).await {
            let (frame, at) = captured?;
            if self.frames == 0 {
                let hands_free = self.hands_free;
                self.shared
                    .status
                    .change(|state| (state.listening, state.hands_free) = (true, hands_free));
            }
            self.hear(frame, at);
            if self.utterance_frames > MAX_UTTERANCE_FRAMES {
                return Err(VoiceError::NoBreak(MAX_RECORDING_MINUTES));
            }
        }
        while let Some((frame, at)) = microphone.waiting() {
            self.hear(frame, at);
        }
        Ok(())
    }

    fn hear(&mut self, frame: Frame, at: Millis) {
        // Porthole would take its own voice for the user's.
        let is_deaf = self.hands_free && self.shared.status.state().speaking;
        let frame = if is_deaf { [0.0; FRAME_SAMPLES] } else { frame };
        self.frames += 1;
        self.utterance_frames += i64::from(self.has_spoken || !self.hands_free);
        if self.frames % LEVEL_FRAMES == 0 {
            let decibels = 20.0 * loudness(&frame).log10();
            let level = (1.0 - decibels / METER_FLOOR_DB).clamp(0.0, 1.0);
            self.shared.status.publish(VoiceUpdate::Level { level });
        }

        if let Some(phrase) = self.phrases.push(frame, at) {
            self.send_phrase(phrase);
        }
        self.preview();
        if self.hands_free && self.has_spoken && self.phrases.quiet_ms() >= UTTERANCE_PAUSE_MS {
            self.end_utterance();
        }
    }

    /// Previews now and then during speech, and once as soon as it pauses.
    fn preview(&mut self) {
        let is_pause = self.phrases.quiet_ms() >= PREVIEW_PAUSE_MS;
        self.preview_is_whole &= is_pause;
        let is_due =
            if is_pause { !self.preview_is_whole } else { self.frames % PREVIEW_FRAMES == 0 };
        let Some(phrase) = is_due.then(|| self.phrases.so_far().cloned()).flatten() else {
            return;
        };
        self.note_speech();
        self.preview_is_whole = is_pause;
        if is_pause {
            std::mem::take(&mut self.preview_is_stale).cancel();
        }
        // A service would be paid for each preview.
        if self.shared.speech.is_local() {
            _ = self.sounds.send(Sound::Preview(phrase, self.preview_is_stale.clone()));
        }
    }

    fn send_phrase(&mut self, phrase: Phrase) {
        let was_previewed = std::mem::take(&mut self.preview_is_whole);
        let preview_is_stale = std::mem::take(&mut self.preview_is_stale);
        if !was_previewed {
            preview_is_stale.cancel();
        }
        self.note_speech();
        _ = self.sounds.send(Sound::Phrase { phrase, was_previewed });
    }

    fn note_speech(&mut self) {
        self.has_spoken = true;
        self.shared.user_is_talking.send_replace(true);
    }

    fn end_utterance(&mut self) {
        (self.has_spoken, self.utterance_frames) = (false, 0);
        self.shared.user_is_talking.send_replace(false);
        self.shared.status.change(|state| state.transcribing = true);
        _ = self.sounds.send(Sound::EndOfUtterance);
    }
}

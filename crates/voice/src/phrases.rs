//! Cuts sound into phrases at the speaker's pauses. Whisper invents words for silence and for
//! noise, so it is given nothing else.

use std::collections::VecDeque;

use earshot::Detector;
use porthole_protocol::{Millis, SpokenWord};

use crate::audio::{FRAME_MS, Frame, loudness};

const fn frames_in(ms: i64) -> usize {
    (ms / FRAME_MS) as usize
}

/// Kept from before the detector notices speech, which is a little late.
const LEAD_IN: usize = frames_in(320);
const PAUSE: usize = frames_in(560);
/// Whisper takes 30 s at most, so a long phrase ends at a breath, and at last anywhere.
const BREATH: usize = frames_in(130);
const LONG_PHRASE: usize = frames_in(15_000);
const MAX_PHRASE: usize = frames_in(27_000);
/// Anything shorter is a click or a knock.
const MIN_SPEECH: usize = frames_in(130);
const VOICE_SCORE: f32 = 0.5;
/// Syllables make speech at least this much louder at its peaks than between them. The detector
/// alone takes a hum or a hiss for a voice.
const MIN_SWING: f32 = 2.0;

#[derive(Clone, Default)]
pub struct Phrase {
    pub samples: Vec<f32>,
    /// When each frame with a voice in it was heard, and how loud it was.
    voiced: Vec<(Millis, f32)>,
}

impl Phrase {
    /// Spreads a transcript over the moments at which a voice was heard, by the length of its words.
    pub fn time_words(&self, transcript: &str) -> Vec<SpokenWord> {
        let length_of = |word: &str| word.chars().count() + 1;
        let total: usize = transcript.split_whitespace().map(length_of).sum();
        let mut before = 0;
        let timed = transcript.split_whitespace().map(|word| {
            let (at, _) = self.voiced[before * self.voiced.len() / total];
            before += length_of(word);
            SpokenWord { text: word.to_owned(), at }
        });
        timed.collect()
    }

    fn is_speech(&self) -> bool {
        if self.voiced.len() < MIN_SPEECH {
            return false;
        }
        let mut levels: Vec<f32> = self.voiced.iter().map(|&(_, level)| level).collect();
        levels.sort_by(f32::total_cmp);
        levels[levels.len() * 9 / 10] > MIN_SWING * levels[levels.len() / 5]
    }
}

pub struct Phrases {
    detector: Box<Detector>,
    lead_in: VecDeque<Frame>,
    open: Option<Phrase>,
    open_frames: usize,
    quiet_frames: usize,
}

impl Phrases {
    pub fn new() -> Self {
        Self {
            detector: Detector::default_boxed(),
            lead_in: VecDeque::new(),
            open: None,
            open_frames: 0,
            quiet_frames: 0,
        }
    }

    pub fn all_in(frames: impl Iterator<Item = Frame>) -> Vec<Phrase> {
        let mut phrases = Self::new();
        let timed = frames.zip((0..).step_by(FRAME_MS as usize));
        let mut all: Vec<_> = timed.filter_map(|(frame, at)| phrases.push(frame, at)).collect();
        all.extend(phrases.cut());
        all
    }

    /// Gives a phrase when this frame ends one.
    pub fn push(&mut self, frame: Frame, at: Millis) -> Option<Phrase> {
        let has_voice = self.detector.predict_f32(&frame) > VOICE_SCORE;
        self.quiet_frames = if has_voice { 0 } else { self.quiet_frames + 1 };
        if !has_voice && self.open.is_none() {
            if self.lead_in.len() == LEAD_IN {
                self.lead_in.pop_front();
            }
            self.lead_in.push_back(frame);
            return None;
        }

        let phrase = self.open.get_or_insert_default();
        phrase.samples.extend(self.lead_in.drain(..).flatten().chain(frame));
        if has_voice {
            phrase.voiced.push((at, loudness(&frame)));
        }
        self.open_frames += 1;
        let pause = if self.open_frames < LONG_PHRASE { PAUSE } else { BREATH };
        if self.quiet_frames >= pause || self.open_frames >= MAX_PHRASE { self.cut() } else { None }
    }

    /// Ends the phrase that is being said, if one is.
    pub fn cut(&mut self) -> Option<Phrase> {
        self.open_frames = 0;
        self.open.take().filter(Phrase::is_speech)
    }

    pub fn so_far(&self) -> Option<&Phrase> {
        self.open.as_ref().filter(|phrase| phrase.is_speech())
    }

    pub fn quiet_ms(&self) -> i64 {
        self.quiet_frames as i64 * FRAME_MS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_timed_around_a_pause() {
        let moments = (0..500).step_by(10).chain((900..1400).step_by(10));
        let phrase = Phrase { samples: Vec::new(), voiced: moments.map(|at| (at, 0.1)).collect() };
        let times: Vec<_> = phrase.time_words("make this move that").iter().map(|w| w.at).collect();
        assert_eq!(times, [0, 250, 900, 1150]);
    }
}

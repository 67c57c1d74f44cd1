//! Transcribes the phrases that the listener sends, in order, and publishes their words.

use porthole_protocol::{SpokenWord, VoiceUpdate};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Shared;
use crate::Result;
use crate::phrases::Phrase;

/// This many of the previous words are given as context for the next phrase.
const CONTEXT_WORDS: usize = 20;
const STOP_WORDS: [&str; 7] = ["stop", "please", "it", "that", "now", "no", "porthole"];

pub enum Sound {
    /// A phrase that has not ended. It is not worth finishing once the token is cancelled.
    Preview(Phrase, CancellationToken),
    Phrase {
        phrase: Phrase,
        /// Nothing was said after the last preview, so that one's words will do.
        was_previewed: bool,
    },
    EndOfUtterance,
}

pub(super) async fn transcribe(shared: &Shared, mut sounds: mpsc::UnboundedReceiver<Sound>) {
    let mut words: Vec<SpokenWord> = Vec::new();
    let mut previewed: Option<Vec<SpokenWord>> = None;
    while let Some(sound) = sounds.recv().await {
        let last_preview = previewed.take();
        match sound {
            Sound::Preview(..) if !sounds.is_empty() => {}
            Sound::Preview(phrase, is_stale) => {
                let previewing = is_stale.run_until_cancelled(words_in(shared, &phrase, &words));
                if let Some(Ok(new)) = previewing.await {
                    let words = [&words[..], &new].concat();
                    shared.status.publish(VoiceUpdate::Hearing { words });
                    previewed = Some(new);
                }
            }
            Sound::Phrase { phrase, was_previewed } => {
                let new = match last_preview.filter(|_| was_previewed) {
                    Some(new) => Ok(new),
                    None => words_in(shared, &phrase, &words).await,
                };
                match new {
                    Ok(new) => words.extend(new),
                    Err(error) => shared.status.report(error),
                }
                shared.status.publish(VoiceUpdate::Hearing { words: words.clone() });
            }
            Sound::EndOfUtterance => {
                shared.status.publish(meaning_of(std::mem::take(&mut words)));
                shared.status.change(|state| state.transcribing = false);
            }
        }
    }
}

async fn words_in(
    shared: &Shared,
    phrase: &Phrase,
    before: &[SpokenWord],
) -> Result<Vec<SpokenWord>> {
    let mut context = shared.names.lock().clone();
    for word in &before[before.len().saturating_sub(CONTEXT_WORDS)..] {
        context += " ";
        context += &word.text;
    }
    Ok(phrase.time_words(&shared.speech.hear(phrase, &context).await?))
}

fn meaning_of(words: Vec<SpokenWord>) -> VoiceUpdate {
    if means_stop(words.iter().map(|word| word.text.as_str())) {
        VoiceUpdate::HeardStop
    } else {
        VoiceUpdate::Heard { words }
    }
}

fn means_stop<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let bare = |word: &str| word.trim_matches(|it: char| !it.is_alphabetic()).to_lowercase();
    let words: Vec<String> = words.map(bare).collect();
    words.iter().any(|word| word == "stop")
        && words.iter().all(|word| STOP_WORDS.contains(&word.as_str()))
}

#[cfg(test)]
mod tests {
    use super::means_stop;

    #[test]
    fn stop_is_an_order_only_on_its_own() {
        for order in ["Stop.", "STOP!", "No, please stop now."] {
            assert!(means_stop(order.split(' ')), "{order}");
        }
        for prompt in ["Stop the server.", "Do not stop.", "Please.", ""] {
            assert!(!means_stop(prompt.split(' ')), "{prompt}");
        }
    }
}

//! What outlives a compaction word for word.

use std::collections::HashSet;

use super::size::shorten;

/// Less of a message than this would only mislead.
const SHORTEST_EXCERPT: usize = 600;

#[derive(Clone, Debug, PartialEq)]
pub struct PinnedMessage {
    pub text: String,
    from_user: bool,
}

impl PinnedMessage {
    pub fn words(text: String) -> Self {
        Self { text, from_user: true }
    }

    /// Pins instructions, such as a skill.
    pub fn instructions(text: String) -> Self {
        Self { text, from_user: false }
    }
}

/// Keeps their order. Where they do not all fit, the person's first message comes first, then the
/// newest ones, and instructions get half of what those leave.
pub(super) fn choose(all: &[&PinnedMessage], bytes: usize) -> Vec<PinnedMessage> {
    let (words, instructions): (Vec<_>, Vec<_>) =
        all.iter().enumerate().partition(|(_, pin)| pin.from_user);
    let mut chosen = Vec::new();
    let mut left = bytes;

    let mut words = words.into_iter();
    let first = words.next();
    let later_bytes: usize = words.clone().map(|(_, pin)| pin.text.len()).sum();
    let mut held_back = later_bytes.min(bytes / 2);
    for (place, pin) in first.into_iter().chain(words.rev()) {
        let room = left - std::mem::take(&mut held_back);
        if pin.text.len() <= room || room >= SHORTEST_EXCERPT {
            let text = shorten(&pin.text, room).into_owned();
            left = left.saturating_sub(text.len());
            chosen.push((place, PinnedMessage::words(text)));
        }
    }

    left /= 2;
    let mut taken = HashSet::new();
    for (place, pin) in instructions.into_iter().rev() {
        if pin.text.len() <= left && taken.insert(&pin.text) {
            left -= pin.text.len();
            chosen.push((place, (*pin).clone()));
        }
    }
    chosen.sort_by_key(|(place, _)| *place);
    chosen.into_iter().map(|(_, pin)| pin).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(all: &[PinnedMessage], bytes: usize) -> Vec<String> {
        let all: Vec<&PinnedMessage> = all.iter().collect();
        choose(&all, bytes).into_iter().map(|pin| pin.text).collect()
    }

    #[test]
    fn the_first_and_the_newest_messages_stay_when_not_all_can() {
        let all = ["one", "two", "six", "ten"].map(|word| PinnedMessage::words(word.to_owned()));
        assert_eq!(chosen(&all, 12), ["one", "two", "six", "ten"]);
        assert_eq!(chosen(&all, 9), ["one", "six", "ten"]);
    }

    #[test]
    fn a_huge_first_message_keeps_its_ends_and_leaves_room_for_later_ones() {
        let huge = format!("Start.\n{}End.", "filler\n".repeat(9000));
        let kept =
            chosen(&[PinnedMessage::words(huge), PinnedMessage::words("Later.".into())], 2000);
        assert!(kept[0].starts_with("Start.") && kept[0].ends_with("End."));
        assert!(kept[0].len() <= 2000);
        assert_eq!(kept[1], "Later.");
    }

    #[test]
    fn instructions_are_kept_once_and_give_way_to_the_person() {
        let skill = PinnedMessage::instructions("skill".into());
        let all = [skill.clone(), PinnedMessage::words("order".into()), skill];
        assert_eq!(chosen(&all, 100), ["order", "skill"]);
        assert_eq!(chosen(&all, 10), ["order"]);
    }
}

//! Tests on a real Chromium. Each starts one and tries several things in it, since a start costs
//! more than all the rest.

mod actions;
mod bad_pages;
mod cards;
mod connections;
mod flows;
mod life;
mod origins;
mod overrides;
mod panel;
mod picks;
mod recordings;
mod replays;
mod rig;
mod secrets;
mod servers;
mod sign_ins;
mod site;
mod styles;
mod traces;
mod user;
mod widgets;

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

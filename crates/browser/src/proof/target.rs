//! A step's target has to be the only one of its kind, in all frames together.

use futures::future::{join_all, try_join, try_join_all};
use porthole_cdp::{CdpError, Element, Frame};
use porthole_protocol::ProofTarget;
use serde_json::{Value, json};

use crate::page::{PIERCE, Page, Target};
use crate::{BrowserError, Result};

pub(super) enum Found {
    None,
    One(Element),
    Several(usize),
}

impl Found {
    pub fn count(&self) -> usize {
        match self {
            Self::None => 0,
            Self::One(_) => 1,
            Self::Several(count) => *count,
        }
    }

    pub fn one(self) -> Option<Element> {
        match self {
            Self::One(element) => Some(element),
            Self::None | Self::Several(_) => None,
        }
    }
}

pub(super) async fn only(page: &Page, target: &ProofTarget, found: Found) -> Result<Element> {
    match found {
        Found::One(element) => Ok(element),
        Found::None => Err(BrowserError::Invalid(describe_absence(page, target).await?)),
        Found::Several(count) => Err(BrowserError::invalid(format!(
            "{count} elements match. Name one of them with within and hasText, or a selector."
        ))),
    }
}

/// A file field need not be visible.
pub(super) async fn file_field(page: &Page, target: &ProofTarget) -> Result<Element> {
    let last = target.selector.as_deref().and_then(|selector| selector.rsplit(PIERCE).next());
    let expression = format!("porthole.onlyFileField({})", json!(last));
    for frame in page.frames() {
        if let Ok(Some(field)) = frame.find(&expression).await {
            return Ok(field);
        }
    }
    Err(BrowserError::invalid("Its selector does not match exactly one file field."))
}

pub(super) async fn find(page: &Page, target: &ProofTarget) -> Result<Found> {
    let lists = lists(page, target).await?;
    let read = try_join_all(lists.iter().map(|list| {
        let length = list.call::<usize>("function () { return this.length }", &[]);
        try_join(length, list.find("function () { return this[0] }", &[]))
    }));
    let (lengths, firsts): (Vec<usize>, Vec<_>) = read.await?.into_iter().unzip();
    let count = lengths.into_iter().sum();
    Ok(match firsts.into_iter().flatten().next() {
        Some(element) if count == 1 => Found::One(element),
        Some(_) => Found::Several(count),
        None => Found::None,
    })
}

/// The target's element, if exactly one matches.
pub(crate) async fn only_target(page: &Page, target: &ProofTarget) -> Option<Element> {
    find(page, target).await.ok()?.one()
}

/// Arrays of matches, one for each place that was searched.
async fn lists(page: &Page, target: &ProofTarget) -> Result<Vec<Element>> {
    let Some((way, last)) = target.selector.as_ref().and_then(|it| it.rsplit_once(PIERCE)) else {
        let (frames, target) = (page.frames(), json!(target));
        let found = join_all(frames.iter().map(|frame| search(frame, &target))).await;
        let mut lists = Vec::new();
        for (frame, list) in frames.iter().zip(found) {
            match list {
                Err(error) if frame.is_main() => return Err(error),
                // A frame may go at any moment, and then holds nothing.
                list => lists.extend(list.ok().flatten()),
            }
        }
        return Ok(lists);
    };
    let Some(outer) = Target::Selector(way.to_owned()).find_in(&page.main()).await? else {
        return Ok(Vec::new());
    };
    let target = json!(ProofTarget { selector: Some(last.to_owned()), ..target.clone() });
    let list = match outer.content_frame().await? {
        Some(frame) => search(&frame, &target).await?,
        None => {
            outer.find("function (it) { return porthole.matching(it, this) }", &[target]).await?
        }
    };
    Ok(Vec::from_iter(list))
}

async fn search(frame: &Frame, target: &Value) -> Result<Option<Element>> {
    match frame.find(&format!("porthole.matching({target})")).await {
        Err(CdpError::Script(_)) => Err(BrowserError::invalid("That is no CSS selector.")),
        found => Ok(found?),
    }
}

pub(super) async fn describe_absence(page: &Page, target: &ProofTarget) -> Result<String> {
    let instead: String =
        page.main().evaluate(&format!("porthole.insteadOf({})", json!(target))).await?;
    Ok(format!("Nothing visible on {} matches. {instead}.", page.url()))
}

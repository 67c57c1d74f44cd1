//! Puts together what is told about an element.

use porthole_cdp::Element;
use porthole_protocol::{CssValue, PageRect, Pick, PickTarget};
use serde::Deserialize;

use super::scripts::DESCRIBE;
use super::source::{ElementSource, SourceResolver};
use crate::{PickError, Result};

#[derive(Deserialize)]
struct Summary {
    bounds: PageRect,
    element: String,
    text: String,
}

#[derive(Deserialize)]
struct Details {
    url: String,
    role: String,
    html: String,
    styles: Vec<CssValue>,
}

/// Gives nothing once the element has left the page.
pub async fn target(
    element: &Element,
    resolver: Option<&SourceResolver>,
) -> Result<Option<PickTarget>> {
    let Some(Summary { bounds, element: name, text }) = brief(element).await? else {
        return Ok(None);
    };
    let written = written(element, resolver).await;
    let (source, chain) = (written.source(), written.chain);
    let component = written.components.into_iter().next().map(|component| component.name);
    Ok(Some(PickTarget { bounds, element: name, text, component, source, chain }))
}

/// All of a pick that comes from the element itself: not its rules, and not its picture.
pub async fn pick(element: &Element, resolver: Option<&SourceResolver>) -> Result<Pick> {
    let brief = brief(element).await?.ok_or(PickError::ElementGone)?;
    let Details { url, role, html, styles } = DESCRIBE.call(element, "details", &[]).await?;
    let written = written(element, resolver).await;
    Ok(Pick {
        url,
        role,
        text: brief.text,
        selector: selector(element).await?,
        html,
        bounds: brief.bounds,
        source: written.source(),
        chain: written.chain,
        components: written.components,
        styles,
        ..Pick::default()
    })
}

async fn brief(element: &Element) -> Result<Option<Summary>> {
    let mut brief: Option<Summary> = DESCRIBE.call(element, "brief", &[]).await?;
    if let Some(Summary { bounds, .. }) = &mut brief {
        let (left, top) = element.frame.offset().await?;
        *bounds = PageRect { x: bounds.x + left, y: bounds.y + top, ..*bounds };
    }
    Ok(brief)
}

async fn written(element: &Element, resolver: Option<&SourceResolver>) -> ElementSource {
    let Some(resolver) = resolver else { return ElementSource::default() };
    resolver.of_element(element).await.unwrap_or_else(|error| {
        tracing::debug!(%error, "the search for an element's source failed");
        ElementSource::default()
    })
}

async fn selector(element: &Element) -> Result<String> {
    let mut steps: Vec<String> = Vec::new();
    let mut next = Some(element.clone());
    while let Some(element) = next {
        steps.insert(0, DESCRIBE.call(&element, "selector", &[]).await?);
        next = element.frame.owner().await?;
    }
    Ok(steps.join(" >>> "))
}

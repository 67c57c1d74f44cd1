//! A cloud or a gateway serves each maker's models in that maker's protocol, at a path of its own.

use porthole_protocol::WireProtocol::{self, Anthropic, OpenaiResponses};
use url::Url;

use crate::KnownProvider;
use crate::quirks::{KeyHeader, Quirks};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Route {
    /// The route serves the models whose names hold one of these.
    models: &'static [&'static str],
    pub protocol: WireProtocol,
    /// The end of the provider's usual path, and what takes its place.
    path: (&'static str, &'static str),
    pub quirks: Quirks,
}

const CLAUDE: &[&str] = &["claude"];
const GPT: &[&str] = &["gpt-5", "gpt-6", "gpt-7", "codex"];

pub(crate) const AZURE: &[Route] = &[
    Route {
        models: CLAUDE,
        protocol: Anthropic,
        path: ("/openai/v1", "/anthropic/v1"),
        quirks: Quirks::USUAL,
    },
    Route {
        models: GPT,
        protocol: OpenaiResponses,
        path: ("/openai/v1", "/openai/v1"),
        quirks: Quirks { key_header: KeyHeader::Named("api-key"), ..Quirks::USUAL },
    },
];

pub(crate) const BEDROCK: &[Route] = &[Route {
    models: CLAUDE,
    protocol: Anthropic,
    path: ("/openai/v1", "/anthropic/v1"),
    quirks: Quirks { token_as_key: true, ..Quirks::USUAL },
}];

pub(crate) const VERTEX: &[Route] = &[Route {
    models: CLAUDE,
    protocol: Anthropic,
    path: ("/endpoints/openapi", "/publishers/anthropic/models"),
    quirks: Quirks { key_header: KeyHeader::Bearer, model_in_path: true, ..Quirks::USUAL },
}];

pub(crate) const OPENCODE: &[Route] = &[
    Route { models: CLAUDE, protocol: Anthropic, path: ("/v1", "/v1"), quirks: Quirks::USUAL },
    Route { models: GPT, protocol: OpenaiResponses, path: ("/v1", "/v1"), quirks: Quirks::USUAL },
];

/// The model's route and its base URL. A protocol that the user chose outranks the model's name,
/// which on Azure can be anything.
pub(crate) fn find(
    known: &KnownProvider,
    protocol: WireProtocol,
    model: &str,
    base: &Url,
) -> Option<(&'static Route, Url)> {
    let name = model.to_lowercase();
    let route = known.routes.iter().find(|route| match protocol == known.protocol {
        true => route.models.iter().any(|word| name.contains(word)),
        false => route.protocol == protocol,
    })?;
    let (usual, own) = route.path;
    let mut url = base.clone();
    url.set_path(&format!("{}{own}", base.path().strip_suffix(usual)?));
    // An Azure resource has two host names, and Anthropic's SDK uses this one.
    let resource = base.host_str().and_then(|host| host.strip_suffix(".openai.azure.com"));
    if let Some(resource) = resource.filter(|_| route.protocol == Anthropic) {
        url.set_host(Some(&format!("{resource}.services.ai.azure.com"))).ok()?;
    }
    Some((route, url))
}

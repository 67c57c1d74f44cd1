//! What a frame was served: its scripts, its sheets, and their source maps.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_cdp::Frame;
use porthole_cdp::domains::io::{self, StreamHandle};
use porthole_cdp::domains::network::{LoadNetworkResourceOptions, LoadNetworkResourceParams};
use porthole_cdp::domains::page::{FrameId, GetResourceContentParams};
use serde::Deserialize;
use sourcemap::{DecodedMap, SourceMap};
use tokio::sync::{Mutex, OnceCell};
use url::Url;

use super::project::name_in;
use crate::index::is_library;
use crate::inspector::{Inspector, ParsedScript};
use crate::search::PageClues;

const MAX_DOWNLOAD: usize = 32_000_000;
const MAX_PAGE: usize = 2_000_000;

pub struct PageResources {
    frame: Frame,
    pub url: Url,
    inspector: Inspector,
    scripts: Mutex<Scripts>,
    maps: Mutex<HashMap<String, Option<Arc<LoadedMap>>>>,
    /// The text of each script that has no map.
    texts: Mutex<HashMap<String, Option<String>>>,
    html: OnceCell<Option<String>>,
}

#[derive(Default)]
struct Scripts {
    /// Of several scripts with one URL, the newest counts.
    by_url: HashMap<String, Arc<ParsedScript>>,
    /// The URLs that a fresh list lacked.
    absent: HashSet<String>,
    /// There are none before the first list.
    clues: Option<Arc<PageClues>>,
}

/// A cached resource, or one chunk of a stream.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Content {
    #[serde(alias = "data")]
    content: String,
    base64_encoded: bool,
    eof: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LoadedResource {
    resource: Resource,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    stream: Option<StreamHandle>,
}

pub struct LoadedMap {
    map: SourceMap,
    base: Url,
}

/// A line of a source, with the whole of that source as the page knows it.
pub struct OriginalPosition {
    pub name: String,
    pub text: Option<String>,
    pub line: u32,
    pub column: u32,
}

impl PageResources {
    pub fn new(frame: Frame, url: Url, inspector: Inspector) -> Self {
        Self {
            frame,
            url,
            inspector,
            scripts: Mutex::default(),
            maps: Mutex::default(),
            texts: Mutex::default(),
            html: OnceCell::new(),
        }
    }

    /// Follows a position in a script, counted from 1. A script without a map is its own source.
    pub async fn original(&self, url: &str, line: u32, column: u32) -> Option<OriginalPosition> {
        let script = self.script(url).await;
        if let Some(script) = script.as_ref().filter(|script| !script.map_url.is_empty()) {
            let map = self.script_map(url, script).await?;
            return map.original(line.checked_sub(1)?, column.checked_sub(1)?);
        }
        let name = page_name(&self.own(url)?)?;
        let mut texts = self.texts.lock().await;
        if !texts.contains_key(url) {
            texts.insert(url.to_owned(), self.script_text(url, script.as_deref()).await);
        }
        Some(OriginalPosition { name, text: Some(texts.get(url)?.clone()?), line, column })
    }

    async fn script_text(&self, url: &str, script: Option<&ParsedScript>) -> Option<String> {
        match self.cached(url).await {
            Some(text) => Some(text),
            None if url == self.url.as_str() => None,
            None => self.text(url).await.filter(|text| script.is_some_and(|it| it.fits(text))),
        }
    }

    /// The frame's HTML. Chromium keeps none that a dev server marked `no-cache`.
    pub async fn document(&self) -> Option<&str> {
        let read = async || match self.cached(self.url.as_str()).await {
            Some(html) => Some(html),
            None => self.text(self.url.as_str()).await,
        };
        self.html.get_or_init(read).await.as_deref().filter(|html| html.len() <= MAX_PAGE)
    }

    pub async fn clues(&self) -> Arc<PageClues> {
        let mut scripts = self.scripts.lock().await;
        if scripts.clues.is_none() {
            self.list_scripts(&mut scripts).await;
        }
        scripts.clues.clone().unwrap_or_default()
    }

    /// A resource as the frame got it.
    async fn cached(&self, url: &str) -> Option<String> {
        let command = GetResourceContentParams::new(FrameId::new(&self.frame.id), url);
        let content: Content = self.frame.session.call(command).await.ok()?;
        Some(String::from_utf8_lossy(&content.bytes()?).into_owned())
    }

    /// A resource as the server has it now.
    async fn text(&self, url: &str) -> Option<String> {
        let bytes = self.download(url).await?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// Reads the map that a script or a sheet at `owner` names.
    pub async fn map(&self, owner: &str, map_url: &str) -> Option<LoadedMap> {
        let owner = Url::parse(owner).ok().filter(|url| !url.cannot_be_a_base());
        let owner = owner.unwrap_or_else(|| self.url.clone());
        let (bytes, base) = match map_url.strip_prefix("data:") {
            Some(data) => (BASE64_STANDARD.decode(data.split_once("base64,")?.1).ok()?, owner),
            None => {
                let url = owner.join(map_url).ok()?;
                (self.download(url.as_str()).await?, url)
            }
        };
        let decode = move || match sourcemap::decode_slice(&bytes).ok()? {
            DecodedMap::Regular(map) => Some(map),
            DecodedMap::Index(index) => index.flatten().ok(),
            DecodedMap::Hermes(_) => None,
        };
        Some(LoadedMap { map: tokio::task::spawn_blocking(decode).await.ok()??, base })
    }

    /// A page loads scripts as it goes, so they are listed again for a URL that is new.
    async fn script(&self, url: &str) -> Option<Arc<ParsedScript>> {
        let mut scripts = self.scripts.lock().await;
        let is_new = !url.is_empty() && !scripts.by_url.contains_key(url);
        if is_new && scripts.absent.insert(url.to_owned()) {
            self.list_scripts(&mut scripts).await;
        }
        scripts.by_url.get(url).filter(|_| !url.is_empty()).cloned()
    }

    async fn list_scripts(&self, scripts: &mut Scripts) {
        let listed = self.inspector.scripts(&self.frame).await.unwrap_or_default();
        scripts.by_url.extend(listed.into_iter().map(|it| (it.url.clone(), Arc::new(it))));
        let clues = PageClues::new(&self.url, scripts.by_url.keys().map(String::as_str));
        scripts.clues = Some(Arc::new(clues));
    }

    async fn script_map(&self, url: &str, script: &ParsedScript) -> Option<Arc<LoadedMap>> {
        let is_inline = script.map_url.starts_with("data:");
        let is_shared = script.map_url.starts_with("http");
        let key = if is_shared { &script.map_url } else { url };
        let mut maps = self.maps.lock().await;
        if let Some(known) = maps.get(key) {
            return known.clone();
        }
        let is_usable = is_inline || !self.was_rebuilt(url, script).await;
        let map = if is_usable { self.map(url, &script.map_url).await.map(Arc::new) } else { None };
        maps.insert(key.to_owned(), map.clone());
        map
    }

    /// After a rebuild, the map on the server no longer fits the script in the page.
    async fn was_rebuilt(&self, url: &str, script: &ParsedScript) -> bool {
        self.text(url).await.is_some_and(|text| !script.fits(&text))
    }

    fn own(&self, url: &str) -> Option<Url> {
        let url = Url::parse(url).ok()?;
        let both_are_files = url.scheme() == "file" && self.url.scheme() == "file";
        (both_are_files || url.origin() == self.url.origin()).then_some(url)
    }

    /// No rule is asked about this request, so it goes only to the frame's own origin.
    async fn download(&self, url: &str) -> Option<Vec<u8>> {
        let session = &self.frame.session;
        let options = LoadNetworkResourceOptions { disable_cache: true, include_credentials: true };
        let frame_id = Some(FrameId::new(&self.frame.id));
        let command = LoadNetworkResourceParams { frame_id, url: self.own(url)?.into(), options };
        let stream = session.call::<LoadedResource>(command).await.ok()?.resource.stream?;
        let read = async {
            let mut bytes = Vec::new();
            while bytes.len() <= MAX_DOWNLOAD {
                let chunk: Content =
                    session.call(io::ReadParams::new(stream.clone())).await.ok()?;
                bytes.extend(chunk.bytes()?);
                if chunk.eof {
                    return Some(bytes);
                }
            }
            None
        };
        let bytes = read.await;
        session.execute(io::CloseParams::new(stream)).await.ok()?;
        bytes
    }
}

impl ParsedScript {
    fn fits(&self, text: &str) -> bool {
        text.encode_utf16().count() as u64 == self.length
    }
}

impl LoadedMap {
    /// Each token's line and column, with the id of its source and its line there. All count from 0.
    pub fn tokens(&self) -> impl Iterator<Item = (u32, u32, Option<(u32, u32)>)> {
        self.map.tokens().map(|token| {
            let origin = token.has_source().then(|| (token.get_src_id(), token.get_src_line()));
            (token.get_dst_line(), token.get_dst_col(), origin)
        })
    }

    /// Follows a position that is counted from 0.
    pub fn original(&self, line: u32, column: u32) -> Option<OriginalPosition> {
        // A lookup falls back on earlier lines, which would give the place of some other code.
        let token = self.map.lookup_token(line, column).filter(|t| t.get_dst_line() == line)?;
        let name = name_in(&self.base.join(token.get_source()?).ok()?)?;
        let text = self.map.get_source_contents(token.get_src_id()).filter(|_| !is_library(&name));
        Some(OriginalPosition {
            name,
            text: text.map(str::to_owned),
            line: token.get_src_line().checked_add(1)?,
            column: token.get_src_col().checked_add(1)?,
        })
    }
}

/// The file that a static server answers a URL with.
pub fn page_name(url: &Url) -> Option<String> {
    let name = name_in(url)?;
    let last = name.rsplit('/').next().unwrap_or_default();
    Some(match last {
        "" => format!("{name}index.html"),
        _ if !last.contains('.') => format!("{name}.html"),
        _ => name,
    })
}

impl Content {
    fn bytes(&self) -> Option<Vec<u8>> {
        if self.base64_encoded {
            return BASE64_STANDARD.decode(&self.content).ok();
        }
        Some(self.content.clone().into_bytes())
    }
}

//! The context, made fit for any protocol: turns that alternate, images that the model can take,
//! and calls that a server will accept back.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::{
    CallId, Content, Image, Message, ModelInfo, Part, Reply, ToolCall, ToolOffer,
};
use serde_json::{Value, json};

use crate::quirks::Quirks;
use crate::{ChatRequest, ImageLimit};

/// Anthropic's limit of 5 MB for one image, which counts it in base64.
const MAX_IMAGE: usize = 5 * 1024 * 1024 / 4 * 3;

pub(super) enum Turn<'a> {
    /// All that came between two replies.
    User {
        results: Vec<Outcome<'a>>,
        pieces: Vec<Piece<'a>>,
    },
    Assistant(Vec<ReplyPart<'a>>),
}

pub(super) struct Outcome<'a> {
    pub call: Cow<'a, str>,
    /// There is always at least one piece.
    pub pieces: Vec<Piece<'a>>,
    pub failed: bool,
    /// The tools that this call loaded, where the protocol adds them here.
    pub loaded: Vec<&'a ToolOffer>,
}

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Text(&'a str),
    Image(Picture<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Picture<'a> {
    pub media_type: &'a str,
    bytes: &'a [u8],
}

pub(super) enum ReplyPart<'a> {
    Text {
        text: &'a str,
        phase: Option<&'a str>,
    },
    /// Only the model that wrote this reasoning gets it back.
    Reasoning {
        text: &'a str,
        signature: Option<&'a Value>,
    },
    Call(Call<'a>),
}

pub(super) struct Call<'a> {
    pub id: Cow<'a, str>,
    pub name: String,
    /// The arguments, always as a JSON object.
    pub arguments: Cow<'a, str>,
    pub extra: Option<&'a Value>,
}

impl Picture<'_> {
    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(self.bytes)
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64())
    }
}

/// Pieces as one string, which more servers take than a list. Nothing if one is an image.
pub(super) fn as_plain_text(pieces: &[Piece<'_>]) -> Option<String> {
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => Some(*text),
        Piece::Image(_) => None,
    });
    Some(texts.collect::<Option<Vec<_>>>()?.join("\n\n"))
}

pub(super) fn turns<'a>(
    request: &ChatRequest<'a>,
    info: &ModelInfo,
    quirks: Quirks,
) -> Vec<Turn<'a>> {
    let ids = WireIds::of(request.messages, info, quirks);
    let mut turns = Vec::new();
    let (mut results, mut pieces) = (Vec::new(), Vec::new());
    let resolve = |content: &'a [Content]| pieces_of(content, request, info.vision && quirks.sees);
    for message in request.messages {
        match message {
            Message::User(content) => pieces.extend(resolve(content)),
            Message::Result { call, content, failed } => {
                let mut pieces = resolve(content);
                if pieces.is_empty() {
                    pieces.push(Piece::Text("(no output)"));
                }
                let is_loaded_here = |tool: &&ToolOffer| {
                    quirks.adds_tools_inline && tool.loaded_by.as_ref() == Some(call)
                };
                let loaded = request.tools.iter().filter(is_loaded_here).collect();
                results.push(Outcome { call: ids.get(call), pieces, failed: *failed, loaded });
            }
            Message::Assistant(reply) => {
                let said = reply_parts(reply, reply.model == info.id, &ids, quirks);
                if said.is_empty() {
                    continue;
                }
                end_user_turn(&mut turns, &mut results, &mut pieces);
                match turns.last_mut() {
                    Some(Turn::Assistant(before)) => before.extend(said),
                    _ => turns.push(Turn::Assistant(said)),
                }
            }
        }
    }
    end_user_turn(&mut turns, &mut results, &mut pieces);
    drop_old_images(&mut turns, quirks.most_images);
    turns
}

fn end_user_turn<'a>(
    turns: &mut Vec<Turn<'a>>,
    results: &mut Vec<Outcome<'a>>,
    pieces: &mut Vec<Piece<'a>>,
) {
    if !results.is_empty() || !pieces.is_empty() {
        turns.push(Turn::User { results: std::mem::take(results), pieces: std::mem::take(pieces) });
    }
}

fn pieces_of<'a>(content: &'a [Content], request: &ChatRequest<'a>, sees: bool) -> Vec<Piece<'a>> {
    let picture = |image: &'a Image| match request.images.get(&image.blob) {
        _ if !sees => Piece::Text("[An image was here. This model cannot see images.]"),
        None => Piece::Text("[An image was here. It is no longer available.]"),
        Some(bytes) if bytes.len() > MAX_IMAGE => {
            Piece::Text("[An image was here. It is too large to send.]")
        }
        Some(bytes) => Piece::Image(Picture { media_type: &image.media_type, bytes }),
    };
    let pieces = content.iter().filter_map(|content| match content {
        Content::Text { text } if text.trim().is_empty() => None,
        Content::Text { text } => Some(Piece::Text(text)),
        Content::Image { image } => Some(picture(image)),
    });
    pieces.collect()
}

/// Providers limit the number of images and the size of a request. The oldest go, half at a time,
/// because each change to what went before costs the prompt's cache.
fn drop_old_images(turns: &mut [Turn<'_>], most: usize) {
    let mut images = Vec::new();
    for turn in turns {
        let Turn::User { results, pieces } = turn else { continue };
        for piece in results.iter_mut().flat_map(|result| &mut result.pieces).chain(pieces) {
            if let Piece::Image(picture) = *piece {
                images.push((piece, picture.bytes.len()));
            }
        }
    }
    let mut first_kept = 0;
    for end in 1..=images.len() {
        let fits = |kept: &[(_, usize)]| {
            let bytes: usize = kept.iter().map(|(_, size)| size).sum();
            kept.len() <= most && bytes <= ImageLimit::USUAL.bytes
        };
        while !fits(&images[first_kept..end]) {
            first_kept += (end - first_kept).div_ceil(2);
        }
    }
    for (piece, _) in &mut images[..first_kept] {
        **piece = Piece::Text("[An image was here. The provider would not take it.]");
    }
}

fn reply_parts<'a>(
    reply: &'a Reply,
    is_own: bool,
    ids: &WireIds<'a>,
    quirks: Quirks,
) -> Vec<ReplyPart<'a>> {
    let remembers = is_own && quirks.returns_reasoning;
    let said = reply.parts.iter().filter_map(|part| match part {
        Part::Text { text, phase } => {
            let phase = phase.as_deref().filter(|_| is_own);
            (!text.trim().is_empty()).then_some(ReplyPart::Text { text, phase })
        }
        Part::Reasoning { text, signature } => {
            remembers.then_some(ReplyPart::Reasoning { text, signature: signature.as_ref() })
        }
        Part::Call { call } => Some(ReplyPart::Call(Call {
            id: ids.get(&call.id),
            name: wire_name(&call.name),
            arguments: wire_arguments(call),
            extra: call.extra.as_ref().filter(|_| remembers),
        })),
    });
    let mut said: Vec<_> = said.collect();
    // Reasoning that led to nothing, as in a reply that was stopped, is refused.
    while matches!(said.last(), Some(ReplyPart::Reasoning { .. })) {
        said.pop();
    }
    said
}

/// A model gets its own ids back: Gemini's signatures name them, and Kimi stops calling without them.
struct WireIds<'a> {
    of_server: HashMap<&'a CallId, &'a str>,
    are_short: bool,
}

impl<'a> WireIds<'a> {
    fn of(messages: &'a [Message], info: &ModelInfo, quirks: Quirks) -> Self {
        let replies = messages.iter().filter_map(|message| match message {
            Message::Assistant(reply) if reply.model == info.id && quirks.own_ids => Some(reply),
            _ => None,
        });
        let (mut of_server, mut taken) = (HashMap::new(), HashSet::new());
        for call in replies.flat_map(Reply::calls) {
            let id = call.server_id.as_deref().unwrap_or(call.id.as_str());
            // A server that counts from zero in each reply would refuse its own duplicates.
            if taken.insert(id) {
                of_server.insert(&call.id, id);
            }
        }
        Self { of_server, are_short: quirks.short_ids }
    }

    fn get(&self, id: &'a CallId) -> Cow<'a, str> {
        if !self.are_short {
            return self.of_server.get(id).copied().unwrap_or(id.as_str()).into();
        }
        // The end of an id is its random part.
        let end = id.as_str().chars().rev().filter(char::is_ascii_alphanumeric);
        end.chain(std::iter::repeat('0')).take(9).collect()
    }
}

pub(super) fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// A model can make up a name that its own server will not take back.
fn wire_name(name: &str) -> String {
    if name.is_empty() {
        return "unnamed".to_owned();
    }
    name.chars().map(|c| if is_name_character(c) { c } else { '_' }).take(64).collect()
}

/// Servers refuse a history that holds broken JSON, yet the model should see what it wrote.
fn wire_arguments(call: &ToolCall) -> Cow<'_, str> {
    let written = call.arguments.trim();
    if written.starts_with('{') && serde_json::from_str::<Value>(written).is_ok() {
        written.into()
    } else if written.is_empty() {
        "{}".into()
    } else {
        json!({ "unparsed": written }).to_string().into()
    }
}

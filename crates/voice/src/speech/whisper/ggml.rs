//! Makes the one file that whisper.cpp loads from the files that OpenAI publishes, so that the
//! weights come from their makers.
//!
//! The file is a header, the mel filters, the vocabulary and the tensors, all little-endian.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{broken_model, unwritable};
use crate::speech::Downloads;
use crate::{Result, catch_blocking};

const MAGIC: usize = 0x6767_6d6c;
const F32: usize = 0;
const F16: usize = 1;
/// Blocks of one 16-bit scale and 32 bytes, which run much faster than 16-bit floats.
const Q8_0: usize = 8;
const BLOCK_WEIGHTS: usize = 32;
/// In the header: version 2 of the quantised formats, and matrices in `Q8_0`.
const MOSTLY_Q8_0: usize = 2007;
const END_OF_TEXT: &str = "<|endoftext|>";

/// From the names in Transformers to those in OpenAI's own code, applied in order.
const RENAMED: [(&str, &str); 18] = [
    ("model.", ""),
    ("layers.", "blocks."),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("self_attn_layer_norm", "attn_ln"),
    ("encoder_attn_layer_norm", "cross_attn_ln"),
    ("final_layer_norm", "mlp_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("proj_out.weight", ""),
];

#[derive(Deserialize)]
struct Shape {
    vocab_size: usize,
    d_model: usize,
    max_source_positions: usize,
    encoder_attention_heads: usize,
    encoder_layers: usize,
    max_target_positions: usize,
    decoder_attention_heads: usize,
    decoder_layers: usize,
    num_mel_bins: usize,
}

#[derive(Deserialize)]
struct Preprocessor {
    mel_filters: Vec<Vec<f32>>,
}

struct Published {
    shape: PathBuf,
    preprocessor: PathBuf,
    vocabulary: PathBuf,
    weights: PathBuf,
}

pub(in crate::speech) async fn obtain(size: &str, downloads: &Downloads) -> Result<PathBuf> {
    let (name, repository) = (format!("Whisper {size}"), format!("openai/whisper-{size}"));
    let file = downloads.hub.derived(&repository, "ggml-q8_0.bin");
    if file.exists() {
        return Ok(file);
    }
    let fetch = |file| downloads.fetch(&name, &repository, file);
    let published = Published {
        shape: fetch("config.json").await?,
        preprocessor: fetch("preprocessor_config.json").await?,
        vocabulary: fetch("vocab.json").await?,
        weights: fetch("model.safetensors").await?,
    };
    catch_blocking(move || convert(&published, &file).map(|()| file)).await
}

fn convert(published: &Published, file: &Path) -> Result<()> {
    let shape: Shape = read_json(&published.shape)?;
    let Preprocessor { mel_filters } = read_json(&published.preprocessor)?;
    let vocabulary = read_json(&published.vocabulary)?;
    let weights = fs::read(&published.weights).map_err(broken_model(&published.weights))?;
    let tensors = SafeTensors::deserialize(&weights).map_err(broken_model(&published.weights))?;

    let write = || -> io::Result<()> {
        let folder = file.parent().unwrap_or(file);
        fs::create_dir_all(folder)?;
        let mut out = BufWriter::new(tempfile::NamedTempFile::new_in(folder)?);
        write_header(&mut out, &shape, &mel_filters)?;
        write_vocabulary(&mut out, vocabulary)?;
        for (name, tensor) in tensors.tensors() {
            write_tensor(&mut out, &name, &tensor)?;
        }
        out.into_inner()?.persist(file)?.sync_all()
    };
    write().map_err(unwritable(file))
}

fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T> {
    serde_json::from_slice(&fs::read(file).map_err(broken_model(file))?).map_err(broken_model(file))
}

fn write_numbers(out: &mut impl Write, numbers: &[usize]) -> io::Result<()> {
    numbers.iter().try_for_each(|&number| out.write_all(&(number as u32).to_le_bytes()))
}

fn write_header(out: &mut impl Write, shape: &Shape, filters: &[Vec<f32>]) -> io::Result<()> {
    write_numbers(out, &[MAGIC, shape.vocab_size])?;
    for (positions, heads, layers) in [
        (shape.max_source_positions, shape.encoder_attention_heads, shape.encoder_layers),
        (shape.max_target_positions, shape.decoder_attention_heads, shape.decoder_layers),
    ] {
        write_numbers(out, &[positions, shape.d_model, heads, layers])?;
    }
    write_numbers(out, &[shape.num_mel_bins, MOSTLY_Q8_0])?;
    write_numbers(out, &[filters.len(), filters.first().map_or(0, Vec::len)])?;
    filters.iter().flatten().try_for_each(|weight| out.write_all(&weight.to_le_bytes()))
}

fn write_vocabulary(out: &mut impl Write, mut ids: HashMap<String, u32>) -> io::Result<()> {
    ids.remove(END_OF_TEXT);
    let mut tokens: Vec<(String, u32)> = ids.into_iter().collect();
    tokens.sort_unstable_by_key(|&(_, id)| id);

    // The vocabulary spells the bytes that do not print as the letters from U+0100 on.
    let hidden: Vec<u8> = (0..=0x20).chain(0x7f..=0xa0).chain([0xad]).collect();
    let byte_of = |letter: char| {
        u8::try_from(letter).ok().or_else(|| hidden.get(letter as usize - 0x100).copied())
    };
    write_numbers(out, &[tokens.len()])?;
    for (token, _) in tokens {
        let bytes: Vec<u8> = token.chars().filter_map(byte_of).collect();
        write_numbers(out, &[bytes.len()])?;
        out.write_all(&bytes)?;
    }
    Ok(())
}

fn write_tensor(out: &mut impl Write, name: &str, tensor: &TensorView) -> io::Result<()> {
    let name = RENAMED.iter().fold(name.to_owned(), |name, (old, new)| name.replace(old, new));
    // The output layer only repeats the token embedding.
    if name.is_empty() {
        return Ok(());
    }
    if tensor.dtype() != Dtype::F32 {
        return Err(io::Error::other(format!("{name} is not of 32-bit floats")));
    }
    let format = match tensor.shape().len() {
        2 if !name.ends_with("positional_embedding") => Q8_0,
        3 => F16,
        _ => F32,
    };
    let mut dimensions: Vec<usize> = tensor.shape().iter().rev().copied().collect();
    if name.starts_with("encoder.conv") && name.ends_with("bias") {
        dimensions.insert(0, 1);
    }
    write_numbers(out, &[dimensions.len(), name.len(), format])?;
    write_numbers(out, &dimensions)?;
    out.write_all(name.as_bytes())?;
    let (weights, _) = tensor.data().as_chunks();
    let half_of = |&bytes| f16::from_f32(f32::from_le_bytes(bytes)).to_le_bytes();
    match format {
        Q8_0 => weights.as_chunks().0.iter().try_for_each(|block| write_block(out, block)),
        F16 => weights.iter().try_for_each(|bytes| out.write_all(&half_of(bytes))),
        _ => out.write_all(tensor.data()),
    }
}

fn write_block(out: &mut impl Write, block: &[[u8; 4]; BLOCK_WEIGHTS]) -> io::Result<()> {
    let weights = block.map(f32::from_le_bytes);
    let largest = weights.iter().fold(0.0, |largest, weight| weight.abs().max(largest));
    let scale = largest / f32::from(i8::MAX);
    out.write_all(&f16::from_f32(scale).to_le_bytes())?;
    out.write_all(&weights.map(|weight| ((weight / scale).round() as i8).cast_unsigned()))
}

//! The decoder's own process: it takes one job from its input, replies and exits.

use std::error::Error;
use std::io::{self, Write};

use rustix::process::{Resource, Rlimit, setrlimit};

use crate::message::{DECODER_VARIABLE, Job, Reply};
use crate::{pdf, picture};

/// Ends a decoder whose parent was killed, and so no longer times it.
const CPU_SECONDS: u64 = 90;

/// It runs before `main`, so every program that links this crate is its own decoder: the window,
/// the command line and each test.
#[allow(unsafe_code)]
#[ctor::ctor(unsafe)]
fn run_if_decoder() {
    let memory_mb = std::env::var(DECODER_VARIABLE).ok().and_then(|value| value.parse().ok());
    if let Some(memory_mb) = memory_mb {
        std::process::exit(i32::from(run(memory_mb).is_err()));
    }
}

fn run(memory_mb: u64) -> Result<(), Box<dyn Error>> {
    limit(Resource::Core, 0);
    limit(Resource::Cpu, CPU_SECONDS);
    limit(Resource::Data, memory_mb << 20);
    let reply = match rmp_serde::from_read(io::stdin().lock())? {
        Job::Pdf { file, skipped_pages } => return send_pages(file.into_vec(), skipped_pages),
        Job::FitPicture(file) => picture::fit(file.into_vec()),
        Job::ToPng(file) => picture::convert_to_png(file.into_vec()),
    };
    send(&reply.map_or_else(|error| Reply::Invalid(error.to_string()), Reply::Picture))
}

fn send_pages(file: Vec<u8>, skipped: usize) -> Result<(), Box<dyn Error>> {
    let mut pages = match pdf::Pages::open(file) {
        Ok(pages) => pages,
        Err(error) => return send(&Reply::Invalid(error.to_string())),
    };
    send(&Reply::PageCount(pages.count()))?;
    (skipped..pages.count()).try_for_each(|index| send(&Reply::Page(pages.text(index))))
}

fn send(reply: &Reply) -> Result<(), Box<dyn Error>> {
    let bytes = rmp_serde::to_vec(reply)?;
    let mut output = io::stdout().lock();
    output.write_all(&u32::try_from(bytes.len())?.to_be_bytes())?;
    output.write_all(&bytes)?;
    Ok(output.flush()?)
}

fn limit(resource: Resource, most: u64) {
    // It fails where a lower limit holds already.
    let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
}

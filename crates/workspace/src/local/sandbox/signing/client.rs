//! The signing program that git runs in the sandbox.

use std::error::Error;
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{FALLBACK_VARIABLE, PROGRAM, Request, Response, SOCKET};

/// This constructor runs before `main`, so that no second program has to be installed.
#[allow(unsafe_code)]
#[ctor::ctor(unsafe)]
fn run_if_signer() {
    let Ok(fallback) = std::env::var(FALLBACK_VARIABLE) else { return };
    // The standard library may not know the arguments yet.
    let line = std::fs::read_to_string("/proc/self/cmdline").unwrap_or_default();
    let words: Vec<&str> = line.split_terminator('\0').collect();
    if let [PROGRAM, arguments @ ..] = words.as_slice() {
        let outcome = run(arguments, &fallback).inspect_err(|error| eprintln!("{error}"));
        std::process::exit(i32::from(outcome.is_err()));
    }
}

fn run(arguments: &[&str], fallback: &str) -> Result<(), Box<dyn Error>> {
    match arguments {
        [.., "-bsau", key] => {
            let mut object = Vec::new();
            std::io::stdin().read_to_end(&mut object)?;
            let signature = ask(&Request { key: (*key).to_owned(), object })?;
            let mut output = std::io::stdout();
            output.write_all(signature.as_bytes())?;
            Ok(output.flush()?)
        }
        ["-Y", "sign", "-n", "git", "-f", key, .., file] if !is_private_key(key) => {
            let signature = ask(&Request { key: String::new(), object: std::fs::read(file)? })?;
            Ok(std::fs::write(format!("{file}.sig"), signature)?)
        }
        _ => Err(Command::new(fallback).args(arguments).exec().into()),
    }
}

/// A key that can be read here is the command's own, such as a test's.
fn is_private_key(file: &str) -> bool {
    std::fs::read_to_string(file).is_ok_and(|text| text.contains("PRIVATE KEY"))
}

fn ask(request: &Request) -> Result<String, Box<dyn Error>> {
    let mut stream = UnixStream::connect(SOCKET)?;
    stream.write_all(&rmp_serde::to_vec(request)?)?;
    stream.shutdown(Shutdown::Write)?;
    let Response { signature, messages } = rmp_serde::from_read(stream)?;
    eprint!("{messages}");
    if signature.is_empty() {
        return Err("The user's signing program gave no signature".into());
    }
    Ok(signature)
}

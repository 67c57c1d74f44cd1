//! What has to hold for any input to Porthole's own parsers. A check panics where it does not.
//! `scripts/fuzz` searches for such inputs.
#![allow(clippy::unwrap_used)]

mod arguments;
mod patch;
mod shell;
mod stream;

pub type Check = fn(&[u8]);

/// Each name is also a folder in `seeds`.
pub const CHECKS: [(&str, Check); 4] = [
    ("arguments", arguments::check),
    ("patch", patch::check),
    ("shell", shell::check),
    ("stream", stream::check),
];

#[test]
fn every_seed_passes() {
    let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds");
    for (name, check) in CHECKS {
        for seed in seeds.join(name).read_dir().unwrap() {
            let path = seed.unwrap().path();
            println!("{}", path.display());
            check(&std::fs::read(path).unwrap());
        }
    }
}

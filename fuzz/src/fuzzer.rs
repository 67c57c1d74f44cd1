#![no_main]

use std::sync::LazyLock;

use porthole_fuzz::{CHECKS, Check};

static CHECK: LazyLock<Check> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_PARSER").unwrap_or_default();
    CHECKS.iter().find(|(name, _)| *name == wanted).expect("FUZZ_PARSER names a parser").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHECK(input));

//! The open models that Porthole can download. All of them call tools.

use std::path::PathBuf;

use porthole_hub::Hub;
use porthole_protocol::{ErrorCode, Failure, ModelInfo, ModelRef};

use super::PROVIDER;
use crate::Result;

pub(super) const GB: u64 = 1_000_000_000;

pub(super) struct OfflineWeights {
    pub name: &'static str,
    pub repository: &'static str,
    pub file: &'static str,
    pub bytes: u64,
    /// The least that holds it and its window beside a browser and a build.
    pub memory: u64,
    context: u32,
}

/// The best first.
pub(super) const CATALOGUE: [OfflineWeights; 3] = [
    OfflineWeights {
        name: "qwen3.6-35b-a3b",
        repository: "unsloth/Qwen3.6-35B-A3B-GGUF",
        file: "Qwen3.6-35B-A3B-UD-Q4_K_M.gguf",
        bytes: 22_100_000_000,
        memory: 36 * GB,
        context: 65_536,
    },
    OfflineWeights {
        name: "qwen3.5-9b",
        repository: "unsloth/Qwen3.5-9B-GGUF",
        file: "Qwen3.5-9B-Q4_K_M.gguf",
        bytes: 5_700_000_000,
        memory: 15 * GB,
        context: 65_536,
    },
    OfflineWeights {
        name: "qwen3.5-4b",
        repository: "unsloth/Qwen3.5-4B-GGUF",
        file: "Qwen3.5-4B-Q4_K_M.gguf",
        bytes: 2_700_000_000,
        memory: 7 * GB,
        context: 32_768,
    },
];

impl OfflineWeights {
    pub fn named(name: &str) -> Result<&'static Self> {
        let name = name.trim();
        let name = name.strip_prefix(&format!("{PROVIDER}/")).unwrap_or(name);
        CATALOGUE.iter().find(|weights| weights.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = CATALOGUE.map(|weights| weights.name).join(", ");
            let message = format!("There is no offline model {name:?}. Use one of: {names}");
            Failure::new(ErrorCode::BadRequest, message)
        })
    }

    pub fn best_for(memory: u64) -> Option<&'static Self> {
        CATALOGUE.iter().find(|weights| weights.memory <= memory)
    }

    pub fn downloaded(&self) -> Option<PathBuf> {
        Hub::from_environment().cached(self.repository, self.file)
    }

    pub fn info(&self) -> ModelInfo {
        ModelInfo {
            id: ModelRef { provider: PROVIDER.to_owned(), model: self.name.to_owned() },
            context: self.context,
            output: 8192,
            vision: false,
            price: None,
            variants: Vec::new(),
        }
    }
}

/// All of the machine's memory, in bytes.
pub(super) fn total_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.total_memory())
}

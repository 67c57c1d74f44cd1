//! `.env` files: their variables, which of those are secrets, and how to keep secrets out of a text.

mod classify;
mod credentials;
mod encodings;
mod mask;
mod parse;
mod redact;
mod stream;

pub use credentials::{redact_credentials, variable_secrets};
pub use mask::{Mask, Originals, Secret, mask_labels};
pub use parse::{EnvVariable, parse_env};
pub use redact::{Redacted, redact_env};
pub use stream::MaskStream;

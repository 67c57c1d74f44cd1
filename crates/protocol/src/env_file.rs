//! Which files are `.env` files. The rules and the sandbox have to agree on that.

use std::path::Path;

/// Whether the name has a `.env` file's form, as `.env.local`, `prod.env` and `.env.example` do.
pub fn has_env_file_name(path: impl AsRef<Path>) -> bool {
    let name = path.as_ref().file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.starts_with(".env.") || name.ends_with(".env")
}

/// Whether the file is a `.env` file that may hold secrets, which an example does not.
pub fn is_env_file(path: &Path) -> bool {
    let is_example = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("example"));
    has_env_file_name(path) && !is_example
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_env_file_is_known_by_its_own_name_in_any_case() {
        for name in [".env", "api/.env.local", "prod.env", ".ENV"] {
            assert!(is_env_file(Path::new(name)), "{name}");
        }
        for name in [".env.example", ".env.Example", ".envrc", ".env/bin/python", "env"] {
            assert!(!is_env_file(Path::new(name)), "{name}");
        }
    }
}

//! Which servers handle which files, and which of them is installed.

use std::path::Path;

use porthole_tool::Result;

use crate::servers::Launcher;

/// Where a project installs programs, from its root or from a package in it.
const PROJECT_FOLDERS: [&str; 3] = ["node_modules/.bin", ".venv/bin", "venv/bin"];

pub struct Language {
    /// The first that is installed is used.
    pub programs: &'static [Program],
    /// Each file extension, with its LSP language id.
    files: &'static [(&'static str, &'static str)],
}

pub struct Program {
    pub name: &'static str,
    flags: &'static str,
    pub dialect: Dialect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// LSP, in which the server publishes diagnostics.
    Push,
    /// LSP, in which the client asks for diagnostics.
    Pull,
    /// The protocol of TypeScript before version 7.
    Tsserver,
}

pub struct Installed {
    pub program: &'static Program,
    pub line: String,
}

const fn program(name: &'static str, flags: &'static str, dialect: Dialect) -> Program {
    Program { name, flags, dialect }
}

const LANGUAGES: [Language; 5] = [
    Language { programs: &[program("rust-analyzer", "", Dialect::Push)], files: &[("rs", "rust")] },
    Language {
        programs: &[
            program("pyright-langserver", "--stdio", Dialect::Push),
            program("basedpyright-langserver", "--stdio", Dialect::Push),
        ],
        files: &[("py", "python")],
    },
    Language { programs: &[program("gopls", "", Dialect::Push)], files: &[("go", "go")] },
    Language {
        programs: &[program("clangd", "--log=error", Dialect::Push)],
        files: &[("c", "c"), ("h", "c"), ("cc", "cpp"), ("cpp", "cpp"), ("hpp", "cpp")],
    },
    Language {
        programs: &[
            program("typescript-language-server", "--stdio", Dialect::Push),
            program("tsserver", "--disableAutomaticTypingAcquisition", Dialect::Tsserver),
            program("tsc", "--lsp --stdio", Dialect::Pull),
        ],
        files: &[
            ("ts", "typescript"),
            ("mts", "typescript"),
            ("cts", "typescript"),
            ("tsx", "typescriptreact"),
            ("js", "javascript"),
            ("mjs", "javascript"),
            ("cjs", "javascript"),
            ("jsx", "javascriptreact"),
        ],
    },
];

impl Language {
    pub fn of(path: &Path) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.id_for(path).is_some())
    }

    pub fn id_for(&self, path: &Path) -> Option<&'static str> {
        let extension = path.extension()?;
        self.files.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|it| it.1)
    }

    /// The name of its usual server.
    pub fn name(&self) -> &'static str {
        self.programs[0].name
    }

    /// The project's own server that is nearest to a file. `file` is relative to the project.
    pub async fn in_project(
        &'static self,
        file: &Path,
        launcher: &dyn Launcher,
    ) -> Result<Option<Installed>> {
        for package in file.ancestors().skip(1) {
            for folder in PROJECT_FOLDERS {
                if let Some(found) = self.in_folder(&package.join(folder), launcher).await? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    pub async fn on_path(&'static self, launcher: &dyn Launcher) -> Result<Option<Installed>> {
        self.in_folder(Path::new(""), launcher).await
    }

    async fn in_folder(
        &'static self,
        folder: &Path,
        launcher: &dyn Launcher,
    ) -> Result<Option<Installed>> {
        let mut present = Vec::new();
        for program in self.programs {
            if launcher.has_program(&folder.join(program.name).to_string_lossy()).await? {
                present.push(program);
            }
        }
        let of_dialect = |dialect| present.iter().find(|it| it.dialect == dialect);
        // TypeScript 7 has no tsserver, without which typescript-language-server cannot start.
        let native = of_dialect(Dialect::Pull).filter(|_| of_dialect(Dialect::Tsserver).is_none());
        Ok(native.or(present.first()).map(|&program| {
            let path = folder.join(program.name);
            let line = format!("{} {}", shell_words::quote(&path.to_string_lossy()), program.flags);
            Installed { program, line }
        }))
    }
}

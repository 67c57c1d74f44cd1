//! Programs that only read, unless an option makes them do more.

use super::arguments::Arguments;
use super::programs::{Effect, Inner};
use super::word::{Word, listed};
use super::{CommandClass, Usage};

/// A read-only program. Each field is a list of names, separated by spaces.
#[derive(Clone, Copy)]
struct Reader {
    names: &'static str,
    usage: Usage,
    /// Options that take a value.
    valued: &'static str,
    /// Options whose value is a file that is read.
    inputs: &'static str,
    /// Options whose value is a file that is written.
    outputs: &'static str,
    /// Options that run a program, change something, or read files that are named elsewhere.
    acting: &'static str,
    /// Options that make it read whole folders.
    recursive: &'static str,
    /// If set, the first operand is a pattern or a filter, unless one of these options gives that.
    pattern_options: Option<&'static str>,
}

const READER: Reader = Reader {
    names: "",
    usage: Usage::Read,
    valued: "",
    inputs: "",
    outputs: "",
    acting: "",
    recursive: "",
    pattern_options: None,
};

const READERS: &[Reader] = &[
    Reader {
        names: "cat tac nl rev cmp comm od hexdump strings column fold expand md5sum sha1sum \
                sha256sum sha512sum shasum cksum",
        ..READER
    },
    Reader { names: "head tail", valued: "-n -c --lines --bytes", ..READER },
    Reader { names: "cut paste", valued: "-d -f -c -b --delimiter --fields", ..READER },
    Reader { names: "wc", inputs: "--files0-from", ..READER },
    Reader { names: "base64", valued: "-w", inputs: "-i", outputs: "-o --output", ..READER },
    Reader { names: "file", acting: "-C --compile -f --files-from", ..READER },
    Reader { names: "uniq", valued: "-f -s -w", ..READER },
    Reader { names: "xxd", valued: "-c -g -l -o -s", ..READER },
    Reader {
        names: "sort",
        valued: "-k -t -S --key --field-separator",
        outputs: "-o --output",
        acting: "--compress-program --files0-from -T --temporary-directory",
        ..READER
    },
    Reader {
        names: "diff",
        usage: Usage::Search,
        valued: "-x -I -U -C -L --exclude --label",
        inputs: "-X --from-file --to-file",
        ..READER
    },
    Reader {
        names: "grep egrep fgrep",
        valued: "-e -m -A -B -C -d -D --regexp --max-count --include --exclude --exclude-dir",
        inputs: "-f --file",
        recursive: "-r -R -d --recursive --dereference-recursive --directories",
        pattern_options: Some("-e -f --regexp --file"),
        ..READER
    },
    Reader {
        names: "rg",
        usage: Usage::Search,
        valued: "-e -g -t -T -m -A -B -C -M -j -r -E -d --regexp --glob --iglob --type --type-not \
                 --max-count --max-depth --context --replace --color --sort",
        inputs: "-f --file",
        acting: "--pre --hostname-bin -z --search-zip",
        pattern_options: Some("-e -f --regexp --file --files"),
        ..READER
    },
    Reader {
        names: "jq",
        valued: "--indent --arg --argjson",
        inputs: "-f --from-file",
        pattern_options: Some("-f --from-file"),
        ..READER
    },
    Reader {
        names: "awk gawk mawk",
        valued: "-F -v",
        inputs: "-f",
        pattern_options: Some("-f"),
        ..READER
    },
    Reader { names: "ls realpath readlink", usage: Usage::List, valued: "-I --ignore", ..READER },
    Reader { names: "stat", usage: Usage::List, valued: "-c --format --printf", ..READER },
    Reader { names: "du", usage: Usage::List, valued: "-d", inputs: "--files0-from", ..READER },
    Reader {
        names: "tree",
        usage: Usage::List,
        valued: "-L -I -P",
        outputs: "-o",
        acting: "-R",
        ..READER
    },
];

/// These programs write their output to their second operand.
const WRITE_SECOND_OPERAND: &str = "uniq xxd";
/// These programs take a script as their first operand, which can do anything.
const PROGRAMMABLE: &str = "awk gawk mawk";

pub fn effect(program: &str, words: &[Word]) -> Option<Effect> {
    match program {
        "find" => Some(find(words)),
        "date" => {
            let arguments = Arguments::parse(words, "-d --date");
            let only_formats = arguments.operands.iter().all(|word| word.text.starts_with('+'));
            Some(Effect::read_only_if(only_formats && !arguments.has("-s --set -f --file")))
        }
        _ => {
            let reader = READERS.iter().find(|reader| listed(reader.names, program))?;
            Some(reader.effect(program, words))
        }
    }
}

impl Reader {
    fn effect(&self, program: &str, words: &[Word]) -> Effect {
        let valued = [self.valued, self.inputs, self.outputs].join(" ");
        let arguments = Arguments::parse(words, &valued);
        let has_pattern = self.pattern_options.is_some_and(|options| !arguments.has(options));
        let mut files: Vec<&Word> =
            arguments.operands.iter().copied().skip(usize::from(has_pattern)).collect();

        let mut outputs = arguments.values(self.outputs);
        if listed(WRITE_SECOND_OPERAND, program) && files.len() > 1 {
            outputs.extend(files.drain(1..).cloned());
        }
        let usage = if arguments.has(self.recursive) { Usage::Search } else { self.usage };
        let here = Word::literal(".");
        if files.is_empty() && usage != Usage::Read {
            files.push(&here);
        }

        let could_act = !self.acting.is_empty()
            || !self.outputs.is_empty()
            || listed(WRITE_SECOND_OPERAND, program);
        let computed = words.iter().any(Word::is_computed);
        let has_effects = arguments.has(self.acting)
            || !outputs.is_empty()
            || listed(PROGRAMMABLE, program)
            || (could_act && computed);
        let class = match (has_effects, computed) {
            (true, _) => CommandClass::Ordinary,
            (false, true) => CommandClass::ReadsAnywhere,
            (false, false) => CommandClass::ReadOnly,
        };
        Effect::new(class)
            .using(files, usage)
            .using(&arguments.values(self.inputs), Usage::Read)
            .using(&outputs, Usage::Write)
    }
}

fn find(words: &[Word]) -> Effect {
    let options = words.iter().take_while(|word| listed("-H -L -P -E -x", &word.text)).count();
    let starts_test = |word: &&Word| word.text.starts_with('-') || listed("( !", &word.text);
    let mut roots: Vec<&Word> = words[options..].iter().take_while(|it| !starts_test(it)).collect();
    let mut rest = words[options + roots.len()..].iter();
    let here = Word::literal(".");
    if roots.is_empty() {
        roots.push(&here);
    }

    let mut effect = Effect::read_only_if(!words.iter().any(Word::is_computed));
    effect = effect.using(roots.iter().copied(), Usage::List);
    while let Some(word) = rest.next() {
        match word.text.as_str() {
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let command = found_command(&mut rest, roots[0]);
                effect.inner.push(Inner::Command(command));
            }
            "-delete" => {
                effect.class = CommandClass::Destructive;
                effect = effect.using(roots.iter().copied(), Usage::Change);
            }
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                effect.class = effect.class.max(CommandClass::Ordinary);
                effect = effect.using(rest.next(), Usage::Write);
            }
            _ => {}
        }
    }
    effect
}

/// The command after `-exec`, in which `{}` stands for any path below `root`.
fn found_command<'a>(words: &mut impl Iterator<Item = &'a Word>, root: &Word) -> Vec<Word> {
    let mut command: Vec<Word> = Vec::new();
    let mut after_placeholder = false;
    for word in words {
        if word.text == ";" || (word.text == "+" && after_placeholder) {
            break;
        }
        after_placeholder = word.text == "{}";
        command.push(match after_placeholder {
            true => Word::computed("{}").within(root),
            false => word.with_placeholder("{}"),
        });
    }
    command
}

//! Writes the `config.toml` of a new world from the declarations.

use super::KEYS;

const HEADER: &str = "\
# tilekeep's settings. A commented line shows a default; docs/hosts/configuration.md has the ranges.
# Paths are relative to this file. Any key can be overridden with --set KEY=VALUE.
";

/// Most hosts change these keys, so their lines are not commented out.
const ALWAYS_WRITTEN: [&str; 3] = ["server.host", "server.port", "database.url"];

const COLUMNS: usize = 100;

/// Returns a config file that explains every key, and sets the keys in `given` to their TOML
/// values.
pub(crate) fn config_file(given: &[(String, String)]) -> String {
    let (mut file, mut last_section) = (HEADER.to_owned(), "");
    for (key, declare) in KEYS.iter() {
        let (section, name) = key.split_once('.').unwrap_or_default();
        let declaration = declare("".as_ref());
        file += "\n";
        if std::mem::replace(&mut last_section, section) != section {
            file += &format!("[{section}]\n");
        }
        let unset = declaration.shown.unset.map(|outcome| format!(" Unless set, it is {outcome}."));
        file += &comment(&format!("{}{}", declaration.meaning, unset.unwrap_or_default()));
        file += &match given.iter().find(|(other, _)| other == key) {
            Some((_, value)) => format!("{name} = {value}\n"),
            None if ALWAYS_WRITTEN.contains(key) => {
                format!("{name} = {}\n", declaration.shown.value)
            }
            None => format!("# {name} = {}\n", declaration.shown.value),
        };
    }
    file
}

fn comment(text: &str) -> String {
    let (mut lines, mut line) = (String::new(), String::from("#"));
    for word in text.replace('`', "").split_whitespace() {
        if line.len() + word.len() >= COLUMNS {
            lines += &std::mem::replace(&mut line, "\n#".into());
        }
        line += &format!(" {word}");
    }
    lines + &line + "\n"
}

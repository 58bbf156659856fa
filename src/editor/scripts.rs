//! Reads, merges and changes quests' scripts, each of which is a file or a `[[quest]]` entry.

use toml_edit::{Item, Value};

use super::{Draft, Key, Refusal, Text, stale};
use crate::content::World;
use crate::content::files::{decode_text, id_in_name};

/// Longer scripts are not merged, since the time for that can grow with the square of the lines.
const MAX_MERGED_LINES: usize = 10_000;

/// These lines enclose and part the two sides of a clash.
const MARKS: [&str; 3] = ["<<<<<<< yours", "=======", ">>>>>>> saved"];

pub(crate) struct Script {
    pub file: String,
    pub text: String,
    /// The position of its entry in the file's list, unless the script is the whole file.
    position: Option<usize>,
}

impl Script {
    /// Returns the script that the world has loaded for a quest.
    pub fn of(world: &World, id: i32) -> Option<Self> {
        let id_of = |file: &str| id_in_name(file.strip_prefix("data/quests/")?, "eqf");
        if let Some((file, bytes)) = world.source().iter().find(|(file, _)| id_of(file) == Some(id))
        {
            return Some(Self { file: file.clone(), text: decode_text(bytes), position: None });
        }
        world.content.quests.get(id)?;
        let entry = world.entries().by_key.get(&Key::Other("quest".into(), id.to_string()))?;
        let text = tidy(entry.fields.get("script")?.as_str()?);
        Some(Self { file: entry.file.clone(), text, position: Some(entry.position) })
    }

    /// Returns an empty script in the file that a new quest gets.
    pub fn new(id: i32) -> Self {
        Self { file: format!("data/quests/{id:05}.eqf"), text: String::new(), position: None }
    }

    pub fn version(&self) -> String {
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(self.text.as_bytes()))
    }
}

/// Returns a text as it would be read from a file.
pub(crate) fn tidy(text: &str) -> String {
    decode_text(text.as_bytes())
}

/// Joins two edits of `base`. If they clash, the error has both sides of each clash between marks.
pub(crate) fn merge(base: &str, yours: &str, saved: &str) -> Result<String, String> {
    let [first, middle, last] = MARKS;
    if [base, yours, saved].iter().any(|text| text.lines().count() > MAX_MERGED_LINES) {
        return Err(format!("{first}\n{yours}\n{middle}\n{saved}\n{last}\n"));
    }
    // A mark must start a line, even after the script's last.
    let [base, yours, saved] = [base, yours, saved].map(|text| format!("{text}\n"));
    let unpadded = |text: String| text.strip_suffix('\n').unwrap_or(&text).to_owned();
    let mut options = diffy::MergeOptions::new();
    options.set_conflict_style(diffy::ConflictStyle::Merge);
    options.merge(&base, &yours, &saved).map(unpadded).map_err(|text| {
        unpadded(text.replace("<<<<<<< ours", first).replace(">>>>>>> theirs", last))
    })
}

/// Returns the numbers of the lines that start or end a clash.
pub(crate) fn clash_lines(script: &str) -> impl Iterator<Item = usize> {
    let [first, _, last] = MARKS;
    let lines = (1..).zip(script.lines());
    lines.filter(move |(_, line)| [first, last].contains(&line.trim())).map(|(number, _)| number)
}

impl Draft<'_> {
    /// Gives a quest's script a new text.
    pub fn write_script(&mut self, script: &Script, text: &str) -> Result<(), Refusal> {
        if let Some(line) = clash_lines(text).next() {
            let cause = format!("line {line} marks a clash; keep one side, and delete the marks");
            return Err(Refusal::Impossible(cause));
        }
        let Some(position) = script.position else {
            self.open(&script.file)?.text = Some(Text::Script(text.into()));
            return Ok(());
        };
        let list = self.document(&script.file)?.get_mut("quest");
        let value = list.and_then(|list| list.get_mut(position)?.get_mut("script"));
        let value = value.and_then(Item::as_value_mut);
        let value = value.ok_or_else(|| stale(&script.file, "has changed"))?;
        if text != script.text {
            let decor = value.decor().clone();
            *value = Value::from(text);
            *value.decor_mut() = decor;
        }
        Ok(())
    }

    /// Reverts the edit of a script's file from `before` to `after`, and keeps later changes.
    pub(super) fn undo_script(
        &mut self,
        file: &str,
        before: Option<&str>,
        after: Option<&str>,
    ) -> Result<(), Refusal> {
        let overtaken =
            || stale(file, "has been changed again in the same place; undo the later change first");
        let now = self.world.source().get(file).map(|bytes| decode_text(bytes));
        let text = match (before, after, now.as_deref()) {
            (_, after, now) if after == now => before.map(String::from),
            (Some(before), Some(after), Some(now)) => {
                Some(merge(after, before, now).map_err(|_| overtaken())?)
            }
            _ => return Err(overtaken()),
        };
        self.open(file)?.text = text.map(Text::Script);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_of_different_lines_are_joined_and_a_clash_keeps_both_sides() {
        assert_eq!(merge("a\nb\nc", "A\nb\nc", "a\nb\nC"), Ok("A\nb\nC".into()));
        let marked = merge("a\nb\nc", "a\nb\nmine", "a\nb\ntheirs").unwrap_err();
        assert_eq!(marked, "a\nb\n<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> saved");
        assert_eq!(Vec::from_iter(clash_lines(&marked)), [3, 7]);
    }

    #[test]
    fn a_very_long_script_clashes_as_a_whole() {
        let long = "a\n".repeat(MAX_MERGED_LINES + 1);
        assert_eq!(clash_lines(&merge("a", &long, "b").unwrap_err()).count(), 2);
    }
}

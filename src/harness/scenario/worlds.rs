//! The versions of a world that scenarios ask for. Each is made once, and shared.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use bytes::Bytes;

use super::line::Known;
use super::steps::Change;
use super::words::{Read, straighten};
use crate::content::files::{decode_text, is_world_file, read_file};
use crate::content::report::hint;
use crate::content::settings::KEYS;
use crate::{World, WorldError};

/// A scenario can set the keys that start with one of these. The harness has no use for the others.
const SETTABLE: [&str; 6] =
    ["rules.", "limits.", "world.start", "world.seed", "server.max_players", "server.ping_seconds"];

pub(super) struct Version {
    pub world: World,
    pub known: Rc<Known>,
    /// This tells the version from the others.
    number: usize,
}

pub(super) struct Worlds {
    pub base: Rc<Version>,
    /// Each later version, by the number of the one before, the key or file, and its new contents.
    changed: BTreeMap<(usize, String, Bytes), Read<Rc<Version>>>,
}

impl Worlds {
    pub fn new(world: &World) -> Self {
        let known = Known::of(&world.content).into();
        Self {
            base: Version { world: world.clone(), known, number: 0 }.into(),
            changed: BTreeMap::new(),
        }
    }

    pub fn set(&mut self, from: &Version, key: &str, value: &str) -> Read<Rc<Version>> {
        if KEYS.iter().any(|(known, _)| *known == key)
            && !SETTABLE.iter().any(|start| key.starts_with(start))
        {
            return Err(format!("{key} has no part in a scenario, so it cannot be set here"));
        }
        let number = self.changed.len() + 1;
        let made = self.changed.entry((from.number, key.into(), value.to_owned().into()));
        made.or_insert_with(|| {
            let world = from.world.with_setting(key, value).map_err(|WorldError(report)| {
                Vec::from_iter(report.errors.into_iter().map(|error| error.message)).join("; ")
            })?;
            Ok(Version { world, known: from.known.clone(), number }.into())
        })
        .clone()
    }

    /// Changes a file of the data folder. `folder` is the one that holds the scenario.
    pub fn reload(
        &mut self,
        from: &Version,
        file: &str,
        change: &Change,
        folder: &Path,
    ) -> Read<Rc<Version>> {
        let (files, file) = (from.world.data_files(), file.replace('\\', "/"));
        let name = file.strip_prefix("data/").filter(|_| !files.contains_key(&file));
        let name = name.unwrap_or(&file);
        let missing = || {
            let hint = hint(name, files.keys().map(String::as_str));
            format!("the world's data folder has no file {name:?}{hint}")
        };
        // A failure's recording stores the file under this name.
        let is_plain = name.split('/').all(|it| !it.is_empty() && !it.starts_with('.'));
        let bytes = match change {
            Change::From(_) if !is_plain || name.contains(':') || !is_world_file(name) => {
                return Err(missing());
            }
            Change::From(path) => {
                let path = folder.join(path.replace('\\', "/"));
                read_file(&path).map_err(|cause| format!("{} {cause}", path.display()))?
            }
            Change::Replace { old, new } => {
                replace(&decode_text(files.get(name).ok_or_else(missing)?), old, new)?.into()
            }
        };
        let number = self.changed.len() + 1;
        let made = self.changed.entry((from.number, format!("data/{name}"), bytes.clone()));
        made.or_insert_with(|| {
            let world = from.world.with_file(name, bytes).map_err(|refusal| {
                format!(
                    "a server would refuse this reload: {}",
                    refusal.to_string().replace('\n', "; ")
                )
            })?;
            Ok(Version { known: Known::of(&world.content).into(), world, number }.into())
        })
        .clone()
    }
}

fn replace(text: &str, old: &str, new: &str) -> Read<String> {
    let (old, new) = match text.contains(old) {
        true => (old.to_owned(), new.to_owned()),
        false => (straighten(old), straighten(new)),
    };
    match text.matches(&old).count() {
        1 => Ok(text.replace(&old, &new)),
        0 => Err(format!("that file does not have the text {old:?}")),
        times => Err(format!("that file has the text {old:?} {times} times; quote more of it")),
    }
}

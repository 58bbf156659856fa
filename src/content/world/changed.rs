//! Makes a copy of a world with one setting or one file changed. Nothing on disk is read or written.

use bytes::Bytes;

use super::{World, WorldError, load};
use crate::content::Content;
use crate::content::files::Files;
use crate::content::map::spot_fault;
use crate::content::report::{Place, Report};
use crate::content::settings::Settings;

/// The loader builds these settings into NPCs, maps and quests. A test finds any that is missing.
const BUILT_IN_KEYS: [&str; 10] = [
    "limits.content_file_mb",
    "limits.content_nesting",
    "rules.chase_distance",
    "rules.forget_seconds",
    "rules.pk_everywhere",
    "rules.pk_except",
    "rules.quest_dialect",
    "rules.sight",
    "rules.spawn_radius",
    "rules.talk_ms",
];

impl World {
    /// Returns whether a change to this setting means loading all of the content again.
    pub(crate) fn must_load_again_for(key: &str) -> bool {
        BUILT_IN_KEYS.contains(&key)
    }

    /// Returns this world with one setting changed. The value is as `--set` takes it.
    pub(crate) fn with_setting(&self, key: &str, value: &str) -> Result<Self, WorldError> {
        let (mut settings, mut report) = (Settings::clone(&self.settings), Report::default());
        settings.set(&format!("{key}={value}"), &mut report);
        if Self::must_load_again_for(key) && report.errors.is_empty() {
            return Self::load_again(settings, self.data_files());
        }
        let start = settings.start.as_ref().map_or(self.content.start, |(start, _)| *start);
        if let Some(fault) = spot_fault(start, self.content.maps.get(&start.map).map(|it| &**it)) {
            report.error(Place::default(), format!("world.start is {start}, but {fault}"));
        }
        let content =
            Content { rules: settings.rules.clone(), start, ..Content::clone(&self.content) };
        let world = Self::unless_refused(settings, content, self.data_files(), report)?;
        Ok(Self { warnings: self.warnings.clone(), faults: self.faults.clone(), ..world })
    }

    /// Returns this world with new contents for a file of its data folder, unless a running server
    /// would refuse that reload.
    pub(crate) fn with_file(&self, name: &str, bytes: Bytes) -> Result<Self, WorldError> {
        let mut files = self.data_files();
        files.insert(name.into(), bytes);
        self.refuse_new_faults(Self::load_again(Settings::clone(&self.settings), files))
    }

    /// Returns the files of the data folder, by their names within it.
    pub(crate) fn data_files(&self) -> Files {
        let files = self.source().iter();
        files
            .filter_map(|(name, bytes)| Some((name.strip_prefix("data/")?.into(), bytes.clone())))
            .collect()
    }

    fn load_again(settings: Settings, files: Files) -> Result<Self, WorldError> {
        let mut report = Report::default();
        let content = load::from_files(&files, &settings.data, &settings, &mut report);
        Self::unless_refused(settings, content, files, report)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::settings::KEYS;

    #[test]
    fn a_setting_that_is_changed_without_a_load_gives_the_content_that_a_load_would() {
        let (mut world, mut changed) = (World::starter(&[]).unwrap(), 0);
        let others = ["true", "false", "\"7%\"", "7", "77", "777", "[7]", "[3, 7]", "[2, 9, 10]"];
        let keys = KEYS.iter().map(|(key, _)| *key).filter(|key| !World::must_load_again_for(key));
        for key in keys.filter(|key| key.starts_with("rules.") || *key == "world.start") {
            let mut worlds = others.iter().filter_map(|value| world.with_setting(key, value).ok());
            if let Some(next) = worlds.find(|next| next.content != world.content) {
                (world, changed) = (next, changed + 1);
            }
        }
        assert!(changed > 100, "only {changed} settings were changed");
        let loaded = World::from_memory(world.source(), &[]).unwrap();
        assert!(loaded.content == world.content, "a key is missing from BUILT_IN_KEYS");
        assert_eq!(loaded.content_hash(), world.content_hash());
    }

    #[test]
    fn each_key_that_needs_a_load_is_a_setting() {
        for key in BUILT_IN_KEYS {
            assert!(KEYS.iter().any(|(known, _)| *known == key), "{key}");
        }
    }
}

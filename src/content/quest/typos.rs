//! Finds typos that still give a valid world, and show up only in a comparison with the running
//! version.

use super::{Quests, place};
use crate::content::files::{Files, id_in_name};
use crate::content::report::Report;

impl Quests {
    /// Reports each state of a running quest that `next` replaces with a similarly named state.
    pub(in crate::content) fn refuse_misspelt_states(&self, next: &Self, report: &mut Report) {
        for (id, first) in &next.places.0 {
            let Some((old, new)) = self.playable(*id).zip(next.playable(*id)) else { continue };
            let lost = old.states.iter().map(|it| &*it.name).filter(|it| new.state(it).is_none());
            let lost = Vec::from_iter(lost);
            for state in new.states.iter().filter(|it| old.state(&it.name).is_none()) {
                let name = &state.name;
                let Some(was) = report.hints.closest(name, lost.iter().copied()) else { continue };
                let message = format!(
                    "quest {id} would lose the state {was:?}, which players may be in; spell {name:?} \
                     as it was, or add state {was} {{ rule Always() goto {name} }}"
                );
                report.error(place(first, state.line.0), message);
            }
        }
    }

    /// Reports each running quest that `next` lacks because its file has another name.
    pub(in crate::content) fn refuse_misnamed_files(
        &self,
        next: &Self,
        [files, next_files]: [&Files; 2],
        report: &mut Report,
    ) {
        for (file, script) in files {
            let id = file.strip_prefix("data/quests/").and_then(|name| id_in_name(name, "eqf"));
            let id = id.filter(|id| self.playable(*id).is_some() && next.get(*id).is_none());
            let Some((id, place)) = id.and_then(|id| self.places.0.get_key_value(&id)) else {
                continue;
            };
            let mut added = next_files.iter().filter(|(name, _)| !files.contains_key(*name));
            if let Some((name, _)) = added.find(|(_, bytes)| *bytes == script) {
                let message = format!(
                    "quest {id} would stop, since its file is now {name}; name it as it was, or \
                     first add `disabled` to its main"
                );
                report.error(place, message);
            }
        }
    }
}

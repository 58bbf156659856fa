//! A world's files on disk, which may have been edited by hand since it was loaded.

use super::{Draft, Refusal, stale};
use crate::content::World;
use crate::content::files::{self, Replacement};
use crate::content::world::Edits;

/// Loads a world again from its files as they are now.
pub(crate) fn reload(world: &World) -> Result<World, Refusal> {
    let next = world.read_again(&Edits::new()).map_err(Refusal::Impossible)?;
    next.map_err(|error| Draft::new(world).broken(&Edits::new(), &error))
}

impl Draft<'_> {
    /// Writes a draft that has been [checked](Self::check). The write is refused if it would
    /// overwrite a manual edit, or keep a manual edit from loading.
    pub fn write(self) -> Result<(), Refusal> {
        let (rendered, mut replacements) = (self.rendered(), Vec::new());
        for ((file, draft), bytes) in self.files.iter().zip(rendered.values()) {
            if *bytes != draft.original {
                let replacement = Replacement::prepare(&self.path(file)?, bytes.as_deref());
                replacements.push((file, draft, replacement.map_err(Refusal::Impossible)?));
            }
        }
        if self.world.changed_on_disk().iter().any(|file| !self.files.contains_key(file))
            && let Ok(Err(error)) = self.world.read_again(&rendered)
            && reload(self.world).is_ok()
        {
            return Err(self.broken(&rendered, &error));
        }
        // This check comes last, to give another writer the least time to change a file unnoticed.
        for (file, draft, _) in &replacements {
            if files::read_file(&self.path(file)?).ok() != draft.original {
                let cause = "has changed on disk, so it was not overwritten; reload the files, and try again";
                return Err(stale(file, cause));
            }
        }
        replacements
            .into_iter()
            .try_for_each(|(.., replacement)| replacement.commit().map_err(Refusal::Impossible))
    }
}

//! The maps and pubs that bots have downloaded, by revision, as a real client keeps them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use eolib::protocol::r#pub::{EifRecord, EnfRecord, EsfRecord};

use super::view::same_name;
use crate::content::map::Map;
use crate::lock::lock;

/// A file's revision id and length, as the server announces them.
pub(super) type Revision = ([i32; 2], i32);

#[derive(Debug, Default)]
pub(super) struct Pubs {
    pub items: Vec<EifRecord>,
    pub npcs: Vec<EnfRecord>,
    pub spells: Vec<EsfRecord>,
}

impl Pubs {
    pub fn item(&self, id: i32) -> Option<&EifRecord> {
        self.items.get(usize::try_from(id).ok()?.checked_sub(1)?)
    }

    pub fn npc(&self, id: i32) -> Option<&EnfRecord> {
        self.npcs.get(usize::try_from(id).ok()?.checked_sub(1)?)
    }

    pub fn spell(&self, id: i32) -> Option<&EsfRecord> {
        self.spells.get(usize::try_from(id).ok()?.checked_sub(1)?)
    }

    pub fn item_ids(&self, name: &str) -> impl Iterator<Item = i32> {
        (1..).zip(&self.items).filter(|(_, item)| same_name(&item.name, name)).map(|(id, _)| id)
    }

    pub fn spell_ids(&self, name: &str) -> impl Iterator<Item = i32> {
        (1..).zip(&self.spells).filter(|(_, spell)| same_name(&spell.name, name)).map(|(id, _)| id)
    }
}

/// Holds the newest revision `R` of each file `T`, by its key `K`.
pub(super) struct Cache<K, R, T>(Mutex<BTreeMap<K, (R, Arc<T>)>>);

impl<K: Ord, R: PartialEq, T> Cache<K, R, T> {
    pub fn get(&self, key: K, revision: &R) -> Option<Arc<T>> {
        let files = lock(&self.0);
        files.get(&key).filter(|(kept, _)| kept == revision).map(|(_, file)| file.clone())
    }

    pub fn put(&self, key: K, revision: R, file: T) -> Arc<T> {
        let file = Arc::new(file);
        lock(&self.0).insert(key, (revision, file.clone()));
        file
    }
}

impl<K, R, T> Default for Cache<K, R, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

#[derive(Default)]
pub(super) struct FileCache {
    pub maps: Cache<i32, Revision, Map>,
    pub pubs: Cache<(), [Revision; 3], Pubs>,
}

impl FileCache {
    pub fn put_map(&self, id: i32, revision: Revision, file: Vec<u8>) -> Result<Arc<Map>, String> {
        Ok(self.maps.put(id, revision, read_map(id, file)?))
    }
}

pub(super) fn read_map(id: i32, file: Vec<u8>) -> Result<Map, String> {
    let map = Map::from_emf(id, file.into(), Default::default(), &mut Default::default());
    map.map_err(|cause| format!("map {id} {cause}"))
}

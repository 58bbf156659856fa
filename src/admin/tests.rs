//! Generates the page's types, `api.d.ts`, from the API's replies.

use std::collections::BTreeMap;
use std::fs;

use ts_rs::{Config, TS, TypeVisitor};

use super::{
    accounts, bulk, drop_log, entries, entry_lists, failure, history, maps, moderation, observed,
    players, world,
};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/admin/api.d.ts");
const REMAKE: &str = "REMAKE_API_TYPES=1 cargo test --lib admin::";

/// An entry's fields are whatever its TOML holds, so no struct describes them.
const UNTYPED: &str = "\
export type Json = string | number | boolean | null | Json[] | Fields;
export type Fields = { [key: string]: Json | undefined };
";

/// The declarations of the visited types and of all that they contain, by name.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only a derived type has a path, and needs a declaration.
        if T::output_path().is_some() {
            // JSON has no bigint, which is the default for an i64.
            let config = Config::new().with_large_int("number");
            let text = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config));
            let earlier = self.0.insert(T::ident(&config), text.clone());
            assert!(
                earlier.as_ref().is_none_or(|it| *it == text),
                "two replies share a name: {text}"
            );
            // A type may contain itself.
            if earlier.is_none() {
                T::visit_dependencies(self);
            }
        }
    }
}

fn generate() -> String {
    let mut types = Declarations::default();
    types.visit::<accounts::LogRow>();
    types.visit::<super::answers::KeptAnswer>();
    types.visit::<bulk::BulkPreview>();
    types.visit::<super::checks::ScenarioResult>();
    types.visit::<super::checks::WorldReport>();
    types.visit::<drop_log::Economy>();
    types.visit::<super::duels::DuelChoices>();
    types.visit::<super::duels::DuelResult>();
    types.visit::<entries::Entry>();
    types.visit::<entries::Merged>();
    types.visit::<entries::Preview>();
    types.visit::<entries::Saved>();
    types.visit::<entry_lists::NpcRow>();
    types.visit::<entry_lists::TableRow>();
    types.visit::<failure::Failure>();
    types.visit::<super::sign_ins::routes::SignedIn>();
    types.visit::<history::Edit>();
    types.visit::<super::gold::Gold>();
    types.visit::<super::help::DeletedRow>();
    types.visit::<super::ledger::MoveRow>();
    types.visit::<maps::MapGrid>();
    types.visit::<moderation::BanReach>();
    types.visit::<moderation::CommandAnswer>();
    types.visit::<observed::Observed>();
    types.visit::<players::Character>();
    types.visit::<players::PlayerRow>();
    types.visit::<super::quests::MergedScript>();
    types.visit::<super::quests::QuestRow>();
    types.visit::<super::quests::QuestScript>();
    types.visit::<world::Outcome>();
    types.visit::<world::Status>();
    types.visit::<world::WorldSummary>();
    types.visit::<crate::editor::Kind>();
    types.visit::<crate::sim::Live>();
    let text = format!(
        "// biome-ignore-all format: this file is generated from the API's replies.\n\
         // To remake it, run: {REMAKE}\n\n{UNTYPED}{}",
        String::from_iter(types.0.into_values())
    );
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[test]
fn the_committed_page_types_match_the_replies() {
    let fresh = generate();
    if std::env::var_os("REMAKE_API_TYPES").is_some() {
        fs::write(FILE, &fresh).unwrap();
    }
    let committed = fs::read_to_string(FILE).unwrap().replace('\r', "");
    assert!(committed == fresh, "src/admin/api.d.ts is stale; run: {REMAKE}");
}

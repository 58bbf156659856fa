//! Runs each entry on its seeds, and shows that the seeds get as deep as they are meant to.

mod finds;
mod plays;
mod seeds;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use self::seeds::Seeds;
use super::*;

/// Runs an entry on its seeds. With `FUZZ_CORPUS` set, it also writes them to that folder for a
/// fuzzer.
fn run(target: &str, entry: fn(&[u8]), seeds: Seeds) {
    let corpus = std::env::var_os("FUZZ_CORPUS").map(|folder| PathBuf::from(folder).join(target));
    for (number, seed) in seeds.iter().enumerate() {
        entry(seed);
        if let Some(folder) = &corpus {
            fs::create_dir_all(folder).unwrap();
            fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
        }
    }
}

#[test]
fn parsers_takes_its_seeds() {
    run("parsers", parsers, seeds::parsers());
}

#[test]
fn session_takes_its_seeds() {
    run("session", session, seeds::sessions());
}

#[test]
fn world_takes_its_seeds() {
    run("world", world, seeds::worlds());
}

#[test]
fn foreign_takes_its_seeds() {
    run("foreign", foreign, seeds::foreign());
}

#[test]
fn the_plays_send_all_128_client_packets_and_get_past_session_ids() {
    let (mut sent, mut unanswered) = (BTreeSet::new(), Vec::new());
    for play in plays::written() {
        let mut heard = BTreeSet::new();
        session::play(&FAIR, &plays::input(&play), |step, raw| {
            heard.insert((step, raw.to_string()));
        });
        for (number, step) in play.into_iter().enumerate() {
            sent.extend((step.bytes[1] != 0).then_some([step.bytes[1], step.bytes[2]]));
            if step.reply.is_some_and(|reply| !heard.contains(&(number, reply))) {
                let instead = Vec::from_iter(heard.iter().filter(|(step, _)| *step == number));
                unanswered.push(format!("{}, but {instead:?}", step.line));
            }
        }
    }
    assert!(unanswered.is_empty(), "{unanswered:#?}");
    assert_eq!(sent.len(), 128);
}

#[test]
fn the_seed_worlds_load() {
    for seed in seeds::worlds() {
        world::load(&seed).unwrap();
    }
}

#[test]
fn the_foreign_seeds_import_and_play() {
    for seed in seeds::old_servers() {
        let import = foreign::old_server(bundle::unpack(&seed));
        assert_eq!(import.report.errors, []);
    }
    for seed in seeds::databases() {
        let imported = foreign::players(&bundle::unpack(&seed));
        assert!(imported.database.is_some(), "{:?}", imported.report);
    }
    for seed in seeds::edits() {
        let edited = foreign::edit(&bundle::unpack(&seed));
        let name = edited.map(|world| world.content.npcs[&11].record.name.clone());
        assert_eq!(name.as_deref(), Some("Dog"), "{}", String::from_utf8_lossy(&seed));
    }
    for seed in seeds::recordings() {
        let (name, bytes) = bundle::unpack(&seed).pop_first().unwrap();
        assert!(replay::replay(&bytes, name.starts_with("entries")) > 0);
    }
}

#[test]
fn no_name_in_a_bundle_leads_out_of_its_folder() {
    let input = b"\n@@ ../a\n1\n@@ /b\n2\n@@ c/../../d\n3\n@@ e\\f\n4\n@@ data/g.ini\n5\n6";
    assert_eq!(bundle::unpack(input), [("data/g.ini".into(), "5\n6".into())].into());
}

use std::time::SystemTime;

use super::*;
use crate::content::files::list_folder;

fn hashes(bytes: &[u8]) -> Vec<u64> {
    let entries = entries(bytes).1.into_iter();
    entries
        .filter_map(|entry| if let Entry::Hash(hash) = entry { Some(hash) } else { None })
        .collect()
}

fn stored_worlds(studio: &Studio) -> usize {
    list_folder(&studio.path("content")).unwrap().len()
}

fn age(studio: &Studio, name: &str, days: u64) {
    let file = fs::File::options().append(true).open(studio.path(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
}

#[test]
fn a_full_file_ends_whole_and_the_next_starts_where_it_ended() {
    let studio = Studio::new();
    let world = studio.setup().set("replay.max_file_mb", 0.01).world();
    visit(&Harness::new(&world), 60);
    let files = studio.files();
    assert!(files.len() >= 4, "{:?}", studio.names());
    for bytes in &files {
        assert!(bytes.len() <= 10_000, "{} bytes", bytes.len());
        assert_eq!(play(&world, bytes).unwrap().loose_end(), None);
    }
    assert!(files.windows(2).all(|pair| hashes(&pair[0]).last() == hashes(&pair[1]).first()));
}

#[test]
fn a_map_that_sleeps_adds_nothing_and_after_an_hour_starts_a_new_file() {
    let studio = Studio::new();
    let world = studio.setup().warp((5, 4), "to = [2, 3, 3]").world();
    let scenario = async |game: Gateway| -> bot::Result<()> {
        let mut ann = game.join("ann").await?;
        for seconds in [60, 3600] {
            ann.walk_to(5, 4).await?;
            let size = studio.files()[0].len();
            ann.wait(Duration::from_secs(seconds)).await?;
            assert_eq!(studio.files()[0].len(), size);
            ann.walk_to(0, 0).await?;
        }
        Ok(())
    };
    Harness::new(&world).run(scenario).unwrap();
    let maps: Vec<_> = studio.files().iter().map(|bytes| entries(bytes).0.map).collect();
    assert_eq!(maps, [1, 1, 2, 2]);
    assert!(studio.files().iter().all(|bytes| play(&world, bytes).unwrap().loose_end().is_none()));
}

#[test]
fn the_oldest_files_go_when_all_pass_the_total() {
    let studio = Studio::new();
    let harness = Harness::new(&studio.setup().set("replay.max_total_mb", 0.1).world());
    visit(&harness, 1);
    let first = studio.names().remove(0);
    visit(&harness, 400);
    let total: usize = studio.files().iter().map(Vec::len).sum();
    assert!((60_000..=100_000).contains(&total), "{total} bytes");
    assert!(!studio.names().contains(&first));
}

#[test]
fn old_files_go_with_their_worlds_but_not_renamed_ones_or_anyone_elses() {
    let studio = Studio::new();
    let start = |sight: i32| {
        Harness::new(&studio.setup().set("rules.sight", sight).set("replay.keep_days", 2).world())
    };
    (1..=3).for_each(|sight| visit(&start(sight), 0));
    let [old, kept, young] = studio.names().try_into().unwrap();
    fs::rename(studio.path(&kept), studio.path("boss")).unwrap();
    fs::write(studio.path("map1-notes.replay"), "mine").unwrap();
    for (name, days) in [(&*old, 3), ("boss", 3), ("map1-notes.replay", 3), (&young, 1)] {
        age(&studio, name, days);
    }
    fs::create_dir(studio.path("content/2026122514403300")).unwrap();
    assert_eq!(stored_worlds(&studio), 4);

    drop(start(3));
    assert_eq!(studio.names(), [&*young, "map1-notes.replay"]);
    assert_eq!(stored_worlds(&studio), 3);
    let bytes = fs::read(studio.path("boss")).unwrap();
    let copy = stored_world(&studio.path(""), entries(&bytes).0.content);
    assert!(play(&World::load(copy.join("config.toml"), &[]).unwrap(), &bytes).is_ok());
}

#[test]
fn when_the_folder_is_deleted_play_goes_on_and_recording_starts_again() {
    let studio = Studio::new();
    let world = studio.setup().world();
    let scenario = async |game: Gateway| -> bot::Result<()> {
        let mut ann = game.join("ann").await?;
        ann.wait(Duration::from_secs(2)).await?;
        fs::remove_dir_all(studio.path("")).unwrap();
        ann.wait(Duration::from_secs(8)).await?;
        ann.attack("Pinata").await
    };
    Harness::new(&world).run(scenario).unwrap();
    let [bytes] = studio.files().try_into().unwrap();
    assert_eq!((play(&world, &bytes).unwrap().loose_end(), stored_worlds(&studio)), (None, 1));
}

#[test]
fn a_folder_that_cannot_be_made_is_refused_at_the_start() {
    let studio = Studio::new();
    fs::write(studio.0.path().join("recordings"), "a file").unwrap();
    let cause = Recorder::start(&studio.setup().world()).err().unwrap();
    assert!(
        cause.starts_with("cannot record to ") && cause.ends_with("check replay.dir"),
        "{cause}"
    );
}

#[test]
fn nothing_in_the_folder_holds_an_account_a_password_chat_or_the_token() {
    let studio = Studio::new();
    let world = studio.setup().set("admin.token", "'opensesame'").world();
    let scenario = async |game: Gateway| -> bot::Result<()> {
        let mut ann = game.connect().await?;
        ann.create_account("annsaccount", "swordfish").await?;
        ann.log_in("annsaccount", "swordfish").await?;
        ann.create_character("annabel").await?;
        ann.enter("annabel").await?;
        let mut bo = game.join("bo").await?;
        ann.say("meet me at dawn").await?;
        bo.expect("to hear it", |view| view.heard("meet me at dawn")).await
    };
    Harness::new(&world).run(scenario).unwrap();

    let copy = stored_world(&studio.path(""), world.content_hash());
    let copied = world.source().keys().map(|name| fs::read(copy.join(name)).unwrap());
    let all: Vec<u8> = studio.files().into_iter().chain(copied).flatten().collect();
    let words = ["annabel", "Pinata", "annsaccount", "swordfish", "dawn", "opensesame"];
    let found = words.map(|word| String::from_utf8_lossy(&all).contains(word));
    assert_eq!(found, [true, true, false, false, false, false]);
    assert!(play(&world, &studio.files()[0]).is_ok());
}

#[test]
fn no_world_is_removed_while_a_recording_cannot_be_read() {
    let studio = Studio::new();
    let start = |sight: i32| drop(Harness::new(&studio.setup().set("rules.sight", sight).world()));
    start(1);
    fs::write(studio.path("newer.replay"), "tilekeep recording 2\n").unwrap();
    start(2);
    assert_eq!(stored_worlds(&studio), 2);
}

#[test]
fn a_damaged_copy_of_the_world_is_made_again_at_the_start() {
    let studio = Studio::new();
    let world = studio.setup().world();
    let copy = stored_world(&studio.path(""), world.content_hash());
    for name in ["config.toml", "data/world.toml", "data/extra.toml"] {
        drop(Harness::new(&world));
        fs::write(copy.join(name), "").unwrap();
        drop(Harness::new(&world));
        let loaded = World::load(copy.join("config.toml"), &[]).unwrap();
        assert_eq!(loaded.content_hash(), world.content_hash(), "{name}");
    }
}

#[test]
fn a_reload_ends_the_file_and_the_next_plays_with_the_new_world() {
    let studio = Studio::new();
    let worlds = [studio.setup().world(), studio.setup().set("rules.sight", 1).world()];
    let harness = Harness::new(&worlds[0]);
    let scenario = async |game: Gateway| -> bot::Result<()> {
        let mut ann = game.join("ann").await?;
        ann.wait(Duration::from_secs(2)).await?;
        harness.reload(&worlds[1]);
        ann.attack("Pinata").await
    };
    harness.run(scenario).unwrap();
    let files: [_; 2] = studio.files().try_into().unwrap();
    for (bytes, world) in files.iter().zip(&worlds) {
        let copy = stored_world(&studio.path(""), entries(bytes).0.content);
        let copy = World::load(copy.join("config.toml"), &[]).unwrap();
        assert_eq!(copy.content_hash(), world.content_hash());
        assert_eq!(play(&copy, bytes).unwrap().loose_end(), None);
    }
}

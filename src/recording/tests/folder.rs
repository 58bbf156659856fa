use std::time::SystemTime;

use super::*;
use crate::content::files::list_folder;

fn hashes(bytes: &[u8]) -> Vec<u64> {
    let entries = entries(bytes).1.into_iter();
    entries
        .filter_map(|entry| if let Entry::Hash(hash) = entry { Some(hash) } else { None })
        .collect()
}

fn stored_worlds(recordings: &Recordings) -> usize {
    list_folder(&recordings.path("content")).unwrap().len()
}

fn age(recordings: &Recordings, name: &str, days: u64) {
    let file = fs::File::options().append(true).open(recordings.path(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
}

#[test]
fn a_full_file_ends_whole_and_the_next_starts_where_it_ended() {
    let recordings = Recordings::new();
    let world = recordings.setup().set("replay.max_file_mb", 0.01).world();
    visit(&Harness::new(&world), 60);
    let files = recordings.files();
    assert!(files.len() >= 4, "{:?}", recordings.names());
    for bytes in &files {
        assert!(bytes.len() <= 10_000, "{} bytes", bytes.len());
        assert_eq!(play(&world, bytes).unwrap().odd_ending(), None);
    }
    assert!(files.windows(2).all(|pair| hashes(&pair[0]).last() == hashes(&pair[1]).first()));
}

#[test]
fn a_map_that_sleeps_adds_nothing_and_after_an_hour_starts_a_new_file() {
    let recordings = Recordings::new();
    let world = recordings.setup().warp((5, 4), "to = [2, 3, 3]").world();
    let scenario = async |game: Gateway| -> bot::Result<()> {
        let mut ann = game.join("ann").await?;
        for seconds in [60, 3600] {
            ann.walk_to(5, 4).await?;
            let size = recordings.files()[0].len();
            ann.wait(Duration::from_secs(seconds)).await?;
            assert_eq!(recordings.files()[0].len(), size);
            ann.walk_to(0, 0).await?;
        }
        Ok(())
    };
    Harness::new(&world).run(scenario).unwrap();
    let maps: Vec<_> = recordings.files().iter().map(|bytes| entries(bytes).0.map).collect();
    assert_eq!(maps, [1, 1, 2, 2]);
    assert!(
        recordings.files().iter().all(|bytes| play(&world, bytes).unwrap().odd_ending().is_none())
    );
}

#[test]
fn the_oldest_files_go_when_all_pass_the_total() {
    let recordings = Recordings::new();
    let harness = Harness::new(&recordings.setup().set("replay.max_total_mb", 0.1).world());
    visit(&harness, 1);
    let first = recordings.names().remove(0);
    visit(&harness, 400);
    let total: usize = recordings.files().iter().map(Vec::len).sum();
    assert!((60_000..=100_000).contains(&total), "{total} bytes");
    assert!(!recordings.names().contains(&first));
}

#[test]
fn old_files_go_with_their_worlds_but_not_renamed_ones_or_anyone_elses() {
    let recordings = Recordings::new();
    let start = |sight: i32| {
        Harness::new(
            &recordings.setup().set("rules.sight", sight).set("replay.keep_days", 2).world(),
        )
    };
    (1..=3).for_each(|sight| visit(&start(sight), 0));
    let [old, kept, young] = recordings.names().try_into().unwrap();
    fs::rename(recordings.path(&kept), recordings.path("boss")).unwrap();
    fs::write(recordings.path("map1-notes.replay"), "mine").unwrap();
    for (name, days) in [(&*old, 3), ("boss", 3), ("map1-notes.replay", 3), (&young, 1)] {
        age(&recordings, name, days);
    }
    fs::create_dir(recordings.path("content/2026122514403300")).unwrap();
    assert_eq!(stored_worlds(&recordings), 4);

    drop(start(3));
    assert_eq!(recordings.names(), [&*young, "map1-notes.replay"]);
    assert_eq!(stored_worlds(&recordings), 3);
    let bytes = fs::read(recordings.path("boss")).unwrap();
    let copy = stored_world(&recordings.path(""), entries(&bytes).0.content);
    assert!(play(&World::load(copy.join("config.toml"), &[]).unwrap(), &bytes).is_ok());
}

#[test]
fn when_the_folder_is_deleted_play_goes_on_and_recording_starts_again() {
    let recordings = Recordings::new();
    let world = recordings.setup().world();
    let scenario = async |game: Gateway| -> bot::Result<()> {
        let mut ann = game.join("ann").await?;
        ann.wait(Duration::from_secs(2)).await?;
        fs::remove_dir_all(recordings.path("")).unwrap();
        ann.wait(Duration::from_secs(8)).await?;
        ann.attack("Pinata").await
    };
    Harness::new(&world).run(scenario).unwrap();
    let [bytes] = recordings.files().try_into().unwrap();
    assert_eq!((play(&world, &bytes).unwrap().odd_ending(), stored_worlds(&recordings)), (None, 1));
}

#[test]
fn a_folder_that_cannot_be_made_is_refused_at_the_start() {
    let recordings = Recordings::new();
    fs::write(recordings.0.path().join("recordings"), "a file").unwrap();
    let cause = Recorder::start(&recordings.setup().world()).err().unwrap();
    assert!(
        cause.starts_with("cannot record to ") && cause.ends_with("check replay.dir"),
        "{cause}"
    );
}

#[test]
fn nothing_in_the_folder_holds_an_account_a_password_chat_or_the_token() {
    let recordings = Recordings::new();
    let world = recordings.setup().set("admin.token", "'opensesame'").world();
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

    let copy = stored_world(&recordings.path(""), world.content_hash());
    let copied = world.source().keys().map(|name| fs::read(copy.join(name)).unwrap());
    let all: Vec<u8> = recordings.files().into_iter().chain(copied).flatten().collect();
    let words = ["annabel", "Pinata", "annsaccount", "swordfish", "dawn", "opensesame"];
    let found = words.map(|word| String::from_utf8_lossy(&all).contains(word));
    assert_eq!(found, [true, true, false, false, false, false]);
    assert!(play(&world, &recordings.files()[0]).is_ok());
}

#[test]
fn no_world_is_removed_while_a_recording_cannot_be_read() {
    let recordings = Recordings::new();
    let start =
        |sight: i32| drop(Harness::new(&recordings.setup().set("rules.sight", sight).world()));
    start(1);
    fs::write(recordings.path("newer.replay"), "tilekeep recording 2\n").unwrap();
    start(2);
    assert_eq!(stored_worlds(&recordings), 2);
}

#[test]
fn a_damaged_copy_of_the_world_is_made_again_at_the_start() {
    let recordings = Recordings::new();
    let world = recordings.setup().world();
    let copy = stored_world(&recordings.path(""), world.content_hash());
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
    let recordings = Recordings::new();
    let worlds = [recordings.setup().world(), recordings.setup().set("rules.sight", 1).world()];
    let harness = Harness::new(&worlds[0]);
    let scenario = async |game: Gateway| -> bot::Result<()> {
        let mut ann = game.join("ann").await?;
        ann.wait(Duration::from_secs(2)).await?;
        harness.reload(&worlds[1]);
        ann.attack("Pinata").await
    };
    harness.run(scenario).unwrap();
    let files: [_; 2] = recordings.files().try_into().unwrap();
    for (bytes, world) in files.iter().zip(&worlds) {
        let copy = stored_world(&recordings.path(""), entries(bytes).0.content);
        let copy = World::load(copy.join("config.toml"), &[]).unwrap();
        assert_eq!(copy.content_hash(), world.content_hash());
        assert_eq!(play(&copy, bytes).unwrap().odd_ending(), None);
    }
}

//! `tilekeep replay`, on recordings from a real server and from the harness.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use futures_util::future::try_join_all;
use tilekeep::World;
#[cfg(unix)]
use tilekeep::bot::{self, Gateway};
use tilekeep::harness::Harness;

use crate::common::{Host, binary, text};

const IN_THE_CRYPT: &str = "world.start=[4, 2, 15]";

/// Returns the paths of a host's recordings whose names start with `prefix`.
fn recordings(host: &Host, prefix: &str) -> Vec<String> {
    let names = fs::read_dir(host.path("tapes")).unwrap().map(|entry| entry.unwrap().file_name());
    let paths = names.map(|name| format!("tapes/{}", name.display()));
    paths.filter(|path| path.starts_with(&format!("tapes/{prefix}"))).collect()
}

/// Records players who start in the crypt of a starter world, which is left in the host's folder.
fn record(players: u8, duration: Duration) -> (Host, String) {
    let host = Host::new();
    host.ok(&["init", "."]);
    let dir = format!("replay.dir={}", host.path("tapes").display());
    let world = World::load(host.path("config.toml"), &[IN_THE_CRYPT, &dir]).unwrap();
    let played = Harness::new(&world).run(async |game| {
        let names = (0..players)
            .map(|n| format!("p{}{}", (b'a' + n / 26) as char, (b'a' + n % 26) as char));
        try_join_all(names.map(async |name| game.join(&name).await?.play(duration).await)).await
    });
    played.unwrap();
    let [file] = recordings(&host, "map4").try_into().unwrap();
    (host, file)
}

#[cfg(unix)]
#[tokio::test]
async fn a_servers_recording_replays_after_a_stop_and_after_a_kill() -> bot::Result<()> {
    for signal in ["TERM", "KILL"] {
        let host = Host::new();
        let mut served =
            host.serve(&["--set", "replay.dir=tapes", "--set", "world.start=[2, 9, 10]"]);
        assert!(served.line.contains("; recording to tapes"), "{}", served.line);
        let mut ann = Gateway::tcp(served.address).join("ann").await?;
        ann.attack("Rat").await?;
        ann.wait(Duration::from_secs(2)).await?;
        served.signal(signal);
        served.wait();

        let output = host.run(&["replay", &recordings(&host, "map2")[0], "--story"]);
        let (story, notes) = (text(&output.stdout), text(&output.stderr));
        assert!(output.status.success() && story.contains("Ann kills Rat"), "{story}{notes}");
        assert_eq!(notes.contains("cut off"), signal == "KILL", "{notes}");
    }
    Ok(())
}

#[test]
fn replay_shows_the_map_at_a_time_or_a_tick_and_says_when_there_is_none() {
    let (host, file) = record(1, Duration::from_secs(10));
    let picture = host.ok(&["replay", &file, "--at", "5"]);
    // The picture is of this map's last tick before then.
    assert!(picture.starts_with("Map 4 \"Old Crypt\" at 4.98 s, tick 100\n"), "{picture}");
    assert!(picture.contains("@P Paa at (") && picture.contains(" Lich "), "{picture}");
    assert_eq!(host.ok(&["replay", &file, "--tick", "100"]), picture);
    assert_eq!(
        host.ok(&["replay", &file, "--at", "1", "--tick", "0"]).matches("Old Crypt").count(),
        2
    );
    assert!(host.fails(&["replay", &file, "--at", "99"]).ends_with("there is no 99 s to show\n"));
}

#[test]
fn a_changed_byte_fails_and_a_cut_does_not() {
    let (host, file) = record(2, Duration::from_secs(10));
    let mut bytes = fs::read(host.path(&file)).unwrap();
    let place = bytes.len() - 1000;
    fs::write(host.path(&file), &bytes[..place]).unwrap();
    let output = host.run(&["replay", &file]);
    assert!(output.status.success() && text(&output.stderr).contains("cut off"));

    bytes[place] ^= 1;
    fs::write(host.path(&file), bytes).unwrap();
    assert!(host.fails(&["replay", &file]).contains("is damaged: it fails its checksum"));
    for (path, cause) in [
        ("tapes", "it is a folder"),
        ("none", "no such file"),
        ("config.toml", "not a tilekeep recording"),
    ] {
        assert!(host.fails(&["replay", path]).contains(cause), "{path}");
    }
}

#[test]
fn other_content_is_named_and_never_played() {
    let (host, file) = record(1, Duration::from_secs(3));
    let original = fs::read_to_string(host.path("data/crypt.toml")).unwrap();
    fs::write(host.path("data/crypt.toml"), original.replace("sight = 6", "sight = 1")).unwrap();
    let named = ["replay", &file, "--config", ".", "--set", IN_THE_CRYPT];
    let output = host.run(&named);
    assert!(output.status.success());
    assert!(
        text(&output.stderr).ends_with("stored copy is used; they differ in \"data/crypt.toml\"\n")
    );

    let copy = fs::read_dir(host.path("tapes/content")).unwrap().next().unwrap().unwrap().path();
    for (config, cause) in [("", "has been changed"), ("rules.luck = 1", "does not load (")] {
        fs::write(copy.join("config.toml"), config).unwrap();
        assert!(host.fails(&named).contains(cause), "{config}");
    }
    fs::remove_dir_all(copy).unwrap();
    let refusal = host.fails(&named);
    assert!(
        refusal.contains("it was recorded with content ")
            && refusal.contains("there is no copy in"),
        "{refusal}"
    );
    fs::write(host.path("data/crypt.toml"), original).unwrap();
    host.ok(&named);
}

/// The recordings' hashes hold only under the rules that made them, so only a hash may fail.
#[test]
fn recordings_in_format_1_open_whole() {
    for (start, last_line) in
        [("sleep", "7.92 s  Ann arrives at (2, 0)"), ("mid-fight", "0.22 s  Bo leaves")]
    {
        let root = env!("CARGO_MANIFEST_DIR");
        let file = format!("{root}/tests/recordings/format-1-from-{start}.replay");
        let output = Host::new().run(&["replay", &file, "--story"]);
        let (story, notes) = (text(&output.stdout), text(&output.stderr));
        assert!(output.status.success() || notes.contains("hash mismatch"), "{notes}");
        assert!(story.contains(last_line), "{story}");
        assert!(!notes.contains("cut off") && !notes.contains("; and "), "{notes}");
    }
}

/// Records two players in `tests/replay/world.toml`, in place of all that is in `folder`.
fn remake_the_current_recording(folder: &Path) {
    let _ = fs::remove_dir_all(folder);
    fs::create_dir(folder).unwrap();
    let world = format!("replay.dir = {folder:?}\n{}", include_str!("world.toml"));
    let played = Harness::new(&World::inline(&world).unwrap()).run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        ann.attack("Rat").await?;
        try_join_all([&mut ann, &mut bo].map(|bot| bot.play(Duration::from_secs(30)))).await
    });
    played.unwrap();
    let mut files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    fs::rename(files.find(|path| path.is_file()).unwrap(), folder.join("den.replay")).unwrap();
}

/// This test fails when a rule or the state of a map changes, so that no such change goes
/// unnoticed.
#[test]
fn the_current_recording_matches_in_every_hash() {
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replay/current"));
    if std::env::var_os("REMAKE_RECORDING").is_some() {
        remake_the_current_recording(folder);
    }
    let file = folder.join("den.replay");
    let output = Host::new().run(&["replay", file.to_str().unwrap(), "--story"]);
    let (story, notes) = (text(&output.stdout), text(&output.stderr));
    assert!(
        output.status.success() && !notes.contains("cut off"),
        "{notes}If the change is meant, run: REMAKE_RECORDING=1 cargo test --test integration current_recording"
    );
    for sign in ["Boar 2 hits", ", H1", "Mage 6 winds up", " kills ", "every state hash matches"] {
        assert!(story.contains(sign), "no {sign:?} in {story}");
    }
}

#[test]
#[ignore = "needs TILEKEEP to name an optimised build"]
fn ten_minutes_of_fifty_players_replay_alike_in_debug_and_release() {
    let builds = [env!("CARGO_BIN_EXE_tilekeep").into(), binary()];
    assert!(
        cfg!(debug_assertions) && builds[0] != builds[1],
        "run this test in debug, with the path of an optimised build in TILEKEEP"
    );
    let (host, crypt) = record(50, Duration::from_mins(10));
    for file in recordings(&host, "map") {
        let [debug, release] = builds.each_ref().map(|build| {
            let mut replay = Command::new(build);
            let output =
                replay.arg("replay").arg(host.path(&file)).arg("--story").output().unwrap();
            assert!(
                output.status.success() && output.stderr.is_empty(),
                "{}",
                text(&output.stderr)
            );
            text(&output.stdout)
        });
        assert!(debug == release, "the stories of {file} differ");
        let (verdict, bytes) =
            (debug.lines().last().unwrap(), fs::read(host.path(&file)).unwrap().len());
        println!("{verdict} {bytes} bytes, {} kills", debug.matches(" kills ").count());
        if file == crypt {
            assert!(debug.contains("\n  59") && debug.matches(" kills ").count() > 100);
            for sign in [", C3", ", H1", ", H6", ", A4", " with Arrow", " winds up "] {
                assert!(debug.contains(sign), "no {sign:?} in ten minutes");
            }
        }
    }
}

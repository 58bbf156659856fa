use super::*;

/// Rewrites a recording with checksums that fit, so that only the rules can tell.
fn forged(bytes: &[u8], edit: impl FnOnce(&mut Header, &mut Vec<Entry<'static>>)) -> Vec<u8> {
    let (mut header, mut entries) = entries(bytes);
    edit(&mut header, &mut entries);
    let frames =
        [Entry::Header(header)].into_iter().chain(entries).map(|entry| entry.frame().unwrap());
    first_line().into_iter().chain(frames.flatten()).collect()
}

fn without_the_swing(entries: &mut Vec<Entry<'static>>) {
    entries.retain(
        |entry| !matches!(entry, Entry::Step(_, input) if matches!(**input, Input::Act(..))),
    );
}

#[test]
fn a_recording_plays_whole_with_a_hash_for_each_second() {
    let (world, bytes) = recorded(10);
    let playback = play(&world, &bytes).unwrap();
    // There is a hash with the snapshot, one at the first tick, one each second, and one as the map
    // falls asleep.
    assert_eq!(
        (playback.hashes, playback.rerun.ticks() / 20, playback.odd_ending()),
        (13, 10, None)
    );
    assert_eq!(recorded(10).1, bytes, "the same scenario gives the same bytes");
}

#[test]
fn a_change_to_any_byte_is_caught() {
    let (world, bytes) = recorded(1);
    assert_eq!(forged(&bytes, |_, _| {}), bytes);
    for place in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[place] ^= 1 << (place % 8);
        let cause = play(&world, &changed).err().unwrap_or_else(|| panic!("byte {place} passed"));
        assert!(place < first_line().len() || cause.contains("is damaged"), "{place}: {cause}");
    }
}

#[test]
fn a_changed_input_with_a_good_checksum_is_a_mismatch_that_says_when() {
    let (world, bytes) = recorded(3);
    let cause = fault(&world, &forged(&bytes, |_, entries| without_the_swing(entries)));
    assert!(cause.starts_with("hash mismatch at 0.05 s, tick 1: "), "{cause}");
    assert!(cause.ends_with("the last match was at 0.00 s"), "{cause}");
}

#[test]
fn a_mismatch_from_another_build_names_both() {
    let (world, bytes) = recorded(1);
    let renamed = forged(&bytes, |header, _| header.build = "0.0.9+\x1bold".into());
    assert!(play(&world, &renamed).is_ok(), "another build with the same rules matches");
    let other_state = fault(&world, &forged(&renamed, |_, entries| entries[1] = Entry::Hash(0)));
    assert!(other_state.contains("cannot be checked; it was made by build"), "{other_state}");
    let cause = fault(&world, &forged(&renamed, |_, entries| without_the_swing(entries)));
    assert!(cause.contains(&format!("made by build 0.0.9+?old and this is {BUILD}")), "{cause}");
}

#[test]
fn a_file_cut_at_any_byte_plays_to_its_last_whole_entry() {
    let (world, bytes) = recorded(1);
    let (header, entries) = entries(&bytes);
    let mut end = first_line().len() + Entry::Header(header).frame().unwrap().len();
    let (mut ticks, mut hashes) = (0, 0);
    for cut in 0..end + entries[0].frame().unwrap().len() {
        assert!(fault(&world, &bytes[..cut]).contains("cut off"), "at {cut}");
    }
    for (entry, next) in entries.iter().zip(&entries[1..]) {
        end += entry.frame().unwrap().len();
        ticks +=
            u64::from(matches!(entry, Entry::Step(_, input) if matches!(**input, Input::Tick)));
        hashes += u64::from(matches!(entry, Entry::Hash(_)));
        for cut in end..end + next.frame().unwrap().len() {
            let playback = play(&world, &bytes[..cut]).unwrap();
            assert_eq!((playback.rerun.ticks(), playback.hashes), (ticks, hashes), "at {cut}");
            assert!(playback.odd_ending().unwrap().contains("cut off"), "at {cut}");
        }
    }
    assert!(ticks >= 20 && hashes >= 2);
}

#[test]
fn what_is_not_a_recording_of_this_format_is_named() {
    let (world, bytes) = recorded(0);
    let newer = [b"tilekeep recording 12\n", &bytes[first_line().len()..]].concat();
    let twice = [&bytes[..], &bytes[first_line().len()..]].concat();
    let files = (0..=100_000).map(|number| (format!("{number}"), Default::default())).collect();
    let crowded = Vec::from_iter(world_frames(&files).flat_map(Result::unwrap));
    let elsewhere = forged(&bytes, |header, _| header.map = 2);
    for (bytes, cause) in [
        (&b"[server]\nport = 8078\n"[..], "it is not a tilekeep recording"),
        (&crowded, "its world has more than 1 GiB or 100,000 files"),
        (&newer, "it is in format 12, and this release reads up to 1; upgrade tilekeep"),
        (&twice, "it starts again"),
        (&elsewhere, "its snapshot does not fit map 2"),
    ] {
        assert!(fault(&world, bytes).ends_with(cause), "{}", fault(&world, bytes));
    }
}

#[test]
fn timed_and_rare_spawns_show_rightly_to_a_client_and_their_recording_plays_whole() {
    let recordings = Recordings::new();
    // The pretend clock starts at 22:13:20.
    let change = "[{ map = 1, npc = 'Pinata', respawn_seconds = [1, 2], hours = '22:13:25-22:14:20', rare = { npc = 'Imp', chance = '50%' } }]";
    let setup = recordings.setup().npc("name = 'Imp', type = 'passive', hp = 1");
    let world = setup.set("time_zone", "'UTC'").set("spawn_change", change).world();
    let scenario = async |game: Gateway| -> bot::Result<Vec<String>> {
        let prey =
            |view: &bot::View| view.npcs().map(|it| it.name.clone()).find(|it| it != "Hound");
        let (mut ann, mut slain) = (game.join("ann").await?, Vec::new());
        assert_eq!(prey(&ann.view()), None);
        for _ in 0..8 {
            ann.expect("prey", |view| prey(view).is_some()).await?;
            let name = prey(&ann.view()).unwrap();
            ann.attack(&name).await?;
            slain.push(name);
        }
        ann.expect("prey", |view| prey(view).is_some()).await?;
        ann.wait(Duration::from_secs(60)).await?;
        assert_eq!(prey(&ann.view()), None);
        Ok(slain)
    };
    let slain = Harness::new(&world).run(scenario).unwrap();
    assert!(slain.contains(&"Imp".into()) && slain.contains(&"Pinata".into()), "{slain:?}");
    let [bytes] = recordings.files().try_into().unwrap();
    let playback = play(&world, &bytes).unwrap();
    assert!(playback.hashes > 60 && playback.odd_ending().is_none());
}

//! The barber, the jukebox and bards.

use super::*;

#[test]
fn a_haircut_is_seen_at_once_and_outlives_a_crash() -> Result<()> {
    play(async |game, harness| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        assert_refused(ann.get_haircut("Barber", 21, 0).await, "does not offer");
        ann.get_haircut("Barber", 0, 9).await?;
        let change = bo.expect_packet::<AvatarAgreeServerPacket>().await?.change;
        assert_eq!((change.player_id, ann.view().holds("Gold")), (ann.view().player_id(), 19_800));
        harness.crash();
        let mut bo = game.join("bo").await?;
        assert_eq!(game.join("ann").await?.view().holds("Gold"), 19_800);
        let seen =
            bo.expect_packet::<PlayersAgreeServerPacket>().await?.nearby.characters.remove(0);
        assert_eq!((seen.hair_style, seen.hair_color), (0, 9));
        Ok(())
    })
}

#[test]
fn a_jukebox_plays_one_track_at_a_time() -> Result<()> {
    play(async |game, _| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        ann.play_track(20).await?;
        assert_eq!(bo.expect_packet::<JukeboxUseServerPacket>().await?.track_id, 20);
        assert_refused(bo.play_track(1).await, "busy");
        bo.wait(seconds(90)).await?;
        bo.play_track(1).await?;
        assert_eq!([ann, bo].map(|bot| bot.view().holds("Gold")), [19_975; 2]);
        Ok(())
    })
}

#[test]
fn a_bard_is_heard_while_the_instrument_is_in_hand() -> Result<()> {
    play(async |game, _| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        ann.play_note(36).await?;
        let note: JukeboxMsgServerPacket = bo.expect_packet().await?;
        assert_eq!((note.instrument_id, note.note_id), (49, 36));
        ann.unequip("Harp").await?;
        ann.play_note(1).await?;
        ann.expect("a refusal", |view| view.heard("You need an instrument in your hand.")).await
    })
}

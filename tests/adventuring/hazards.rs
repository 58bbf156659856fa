//! Spikes, drains and quakes.

use tilekeep::eolib::protocol::net::server::*;

use super::*;

/// Runs a player on a map with these keys, where `s`, `h` and `t` are the kinds of spikes.
fn on_map(keys: &str, scenario: impl AsyncFnOnce(Bot) -> Result<()>) -> Result<()> {
    let world = format!(
        r#"
        world.start = [1, 0, 0]
        item = [{{ id = 1, name = "Gold" }}]
        [[map]]
        id = 1
        legend = {{ s.tile = "spikes", h.tile = "hidden_spikes", t.tile = "timed_spikes" }}
        {keys}"#
    );
    Harness::new(&World::inline(&world).unwrap())
        .run(async |game| scenario(game.join("ann").await?).await)
}

#[test]
fn spikes_take_a_fifth_of_the_hp_at_each_step() -> Result<()> {
    on_map("grid = '.sh.'", async |mut ann| {
        ann.walk_to(3, 0).await?;
        assert_eq!(ann.view().hp(), 6);
        Ok(())
    })
}

#[test]
fn timed_spikes_strike_until_they_kill() -> Result<()> {
    on_map("grid = '.t'", async |mut ann| {
        ann.walk_to(1, 0).await?;
        ann.expect("a first wound", |view| view.hp() == 8).await?;
        ann.wait(Duration::from_millis(3200)).await?;
        assert_eq!(ann.view().hp(), 4);
        ann.expect("to respawn", |view| (view.deaths(), view.tile(), view.hp()) == (1, (0, 0), 5))
            .await
    })
}

#[test]
fn an_hp_drain_takes_a_tenth_every_15_seconds_and_never_kills() -> Result<()> {
    on_map("grid = '.'\neffect = 'hp_drain'", async |mut ann| {
        ann.wait(seconds(31)).await?;
        assert_eq!((ann.view().hp(), ann.view().tp()), (8, 10));
        ann.wait(seconds(220)).await?;
        assert_eq!((ann.view().hp(), ann.view().deaths()), (1, 0));
        Ok(())
    })
}

#[test]
fn a_tp_drain_takes_a_tenth_every_15_seconds() -> Result<()> {
    on_map("grid = '.'\neffect = 'tp_drain'", async |mut ann| {
        ann.wait(seconds(31)).await?;
        assert_eq!((ann.view().hp(), ann.view().tp()), (10, 8));
        Ok(())
    })
}

#[test]
fn each_kind_of_quake_shakes_at_its_own_strength() -> Result<()> {
    [(1, 0..=1), (2, 0..=2), (3, 3..=5), (4, 6..=8)].into_iter().try_for_each(
        |(kind, strengths)| {
            on_map(&format!("grid = '.'\neffect = 'quake{kind}'"), async |mut ann| {
                ann.wait(seconds(60)).await?;
                let data = ann.expect_packet::<EffectUseServerPacket>().await?.effect_data;
                let Some(EffectUseServerPacketEffectData::Quake(quake)) = data else {
                    panic!("{data:?}")
                };
                assert!(strengths.contains(&quake.quake_strength), "{quake:?} of kind {kind}");
                Ok(())
            })
        },
    )
}

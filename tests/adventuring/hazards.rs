//! Spikes, drains and quakes.

use tilekeep::eolib::protocol::net::server::*;

use super::*;

#[test]
fn the_scenarios_of_spikes_and_drains_pass() {
    assert_scenarios_pass(include_str!("hazards.toml"), "tests/adventuring/hazards.scenario", 4);
}

#[test]
fn each_kind_of_quake_shakes_at_its_own_strength() -> Result<()> {
    [(1, 0..=1), (2, 0..=2), (3, 3..=5), (4, 6..=8)].into_iter().try_for_each(
        |(kind, strengths)| {
            let map = format!("map = [{{ id = 1, grid = '.', effect = 'quake{kind}' }}]");
            let world = World::inline(&format!("item = [{{ id = 1, name = 'Gold' }}]\n{map}"));
            Harness::new(&world.unwrap()).run(async |game| {
                let mut ann = game.join("ann").await?;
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

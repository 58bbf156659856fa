//! What others can learn on a map of an admin who hides.

use super::*;
use crate::protocol::Raw;

const SPELLS: &str = "[
    { id = 1, name = 'Spark', type = 'attack', target_restrict = 'opponent' },
    { id = 2, name = 'Mend', type = 'heal', target_restrict = 'friendly', heal_hp = 1 },
    { id = 3, name = 'Rally', type = 'heal', target_type = 'group', heal_hp = 1 },
]";

/// Returns the numbers in a packet's fields for players.
fn players_named(raw: &Raw) -> Vec<i32> {
    let text = raw.describe();
    let fields = ["player_id: ", "killer_id: ", "caster_id: ", "victim_id: "];
    let values = fields.iter().flat_map(|field| text.split(field).skip(1));
    values.filter_map(|rest| rest.split([',', ' ']).next()?.parse().ok()).collect()
}

#[test]
fn nothing_that_a_hidden_admin_does_names_them_to_another_player() -> Result<()> {
    let setup = TestWorld::new()
        .set("spell", SPELLS)
        .map("pk", true)
        .npc("name = 'Ox', type = 'passive', hp = 2, experience = 5000, drops = [{ item = 'Gold', chance = '100%' }]")
        .spawn_with("Ox", (5, 6), "speed = 7, respawn_seconds = 0");
    let harness = setup.harness();
    harness.run(async |game| {
        let mut ann = join_as_admin(&harness, &game, "ann").await?;
        let (mut bo, mut cy) = (game.join("bo").await?, game.join("cy").await?);
        bo.walk_to(6, 5).await?;
        ann.invite("cy").await?;
        cy.accept_party().await?;
        for line in ["learn Spark", "learn Mend", "learn Rally"] {
            ann.command(line).await?;
        }
        bo.wait(SECOND).await?;
        let mark = &mut 0;
        overheard(&bo, mark);
        ann.command("hide").await?;
        bo.wait(SECOND).await?;
        let logout = Vec::from_iter(overheard(&bo, mark).iter().map(Raw::to_string));
        assert_eq!(logout, ["Avatar_Remove"]);

        ann.attack("Ox").await?;
        ann.pick_up("Gold").await?;
        ann.drop_item("Gold", 1).await?;
        ann.wait(SECOND).await?;
        for (spell, target) in [("Spark", "Ox"), ("Spark", "Ox"), ("Spark", "bo"), ("Mend", "bo")] {
            ann.cast_on(spell, target).await?;
        }
        ann.cast("Mend").await?;
        ann.cast("Rally").await?;
        ann.swing(Direction::Right).await?;
        ann.ask_to_trade("bo").await?;
        ann.invite("bo").await?;
        ann.say("boo").await?;
        ann.sit().await?;
        bo.wait(SECOND).await?;

        let seen = overheard(&bo, mark);
        let kinds = Vec::from_iter(seen.iter().map(Raw::to_string));
        for kind in ["Npc_Reply", "Npc_Spec", "Cast_Reply", "Cast_Spec", "Avatar_Reply"] {
            assert!(kinds.contains(&kind.into()), "{kind} is not in {kinds:?}");
        }
        let named = Vec::from_iter(seen.iter().flat_map(players_named));
        assert!(named.contains(&bo.view().player_id()));
        assert!(!named.contains(&ann.view().player_id()), "{}", bo.describe());
        assert!(ann.view().heard("You cannot do that while you are hidden."));
        Ok(())
    })
}

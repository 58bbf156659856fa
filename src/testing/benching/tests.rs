use super::*;

#[test]
fn a_steady_tick_allocates_only_for_what_it_sends() {
    for players in [1, 10, 250] {
        let mut field = Field::new(players, "classic");
        // These ticks let the map's lists grow to what it needs.
        for _ in 0..20_000 {
            field.tick();
        }
        let (mut quiet_ticks, mut packets, mut growths) = (0, 0, 0);
        for _ in 0..1000 {
            let mut sent = Sent::default();
            let allocations = allocation_counter::measure(|| sent = field.tick()).count_total;
            // A tick may allocate the bytes for each player, and one list of those.
            growths += allocations - (sent.writes + sent.writes.min(1));
            quiet_ticks += u32::from(allocations == 0);
            packets += sent.packets;
        }
        assert!(quiet_ticks > 500 && packets > 50 * players, "{quiet_ticks}, {packets}");
        // A list still grows when NPCs gather as they never have before, and each player has
        // lists. An allocation in every act of one NPC would count 40 or more.
        assert!(growths <= 2 + players / 50, "{growths} other allocations with {players} players");
    }
}

#[test]
fn a_view_is_one_packet_and_a_turn_reaches_a_crowd_in_one_write_each() {
    let mut field = Field::new(250, "hunter");
    assert_eq!(field.view(), Sent { writes: 1, packets: 1 });
    assert_eq!(field.turn(), Sent::default());
    let told = field.tick();
    assert!(told.writes > 10 && told.writes == told.packets, "{told:?}");
}

#[test]
fn the_search_winds_through_every_fence() {
    assert_eq!(Field::new(1, "classic").search(), 6 * 39);
}

#[test]
fn loot_reaches_the_database() {
    let mut saves = Saves::open();
    for (kills, last_serial) in [(1, 1), (10, 11)] {
        saves.loot(kills);
        assert_eq!(saves.last_serial(), last_serial);
    }
}

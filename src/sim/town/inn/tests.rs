use super::*;
use crate::content::Spot;
use crate::testing::kit::prelude::*;

impl TestGame {
    fn inn(&mut self, session: SessionId, request: Request) {
        self.act(session, Action::Inn(request));
    }
}

/// Starts a game in which Ann has 100 gold, lacks 30 HP, and has the inn's dialog open.
fn guest(setup: TestWorld, home: &str) -> (TestGame, SessionId, i32) {
    guest_of(setup.with_village(), home)
}

fn guest_of(village: TestWorld, home: &str) -> (TestGame, SessionId, i32) {
    let mut game = village.start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.repute.home, record.standing.hp) = (home.into(), 970);
        record.items.insert(GOLD, 100);
    });
    game.inn(ann, Request::Open { npc_index: HOST });
    let dialog = game.dialog(ann);
    (game, ann, dialog)
}

pub fn cost_of_a_night(setup: TestWorld) -> i64 {
    let (mut game, ann, dialog) = guest(setup, "port");
    game.inn(ann, Request::AskForBed { dialog });
    game.inn(ann, Request::Sleep { dialog });
    (100 - game.holds(ann, [GOLD])[0]).into()
}

/// Ann is a citizen of another home, and lacks 2 TP as well.
pub fn cost_to_a_stranger(setup: TestWorld) -> i64 {
    let (mut game, ann, dialog) = guest(setup, "Hill");
    game.character(ann).standing.tp -= 2;
    game.inn(ann, Request::AskForBed { dialog });
    game.inn(ann, Request::Sleep { dialog });
    (100 - game.gold(ann)).into()
}

/// Ann is a citizen of Hill, which has an innkeeper, and asks Port's to join or else to leave.
pub fn citizenships_changed(setup: TestWorld, joins: bool) -> i64 {
    let homes = "[{ name = 'Port', spawn = [2, 9, 9], npcs = ['Host'] }, { name = 'Hill', spawn = [2, 1, 1], npcs = ['Hermit'] }]";
    let village = setup.with_village().npc("name = 'Hermit', type = 'inn'").set("home", homes);
    let (mut game, ann, dialog) = guest_of(village, "Hill");
    let is_shown_free = game.one::<CitizenOpenServerPacket>(ann).current_home_id == 0;
    game.inn(
        ann,
        if joins { Request::Join { dialog, answers: Default::default() } } else { Request::Leave },
    );
    let has_changed = game.character(ann).repute.home != "Hill";
    assert!(!joins || is_shown_free == has_changed);
    has_changed.into()
}

#[test]
fn a_citizen_of_a_home_with_no_innkeeper_is_never_bound_to_it() {
    let (mut game, ann, dialog) =
        guest(TestWorld::new().set("rules.citizens_must_leave_first", true), "Hill");
    game.inn(ann, Request::Join { dialog, answers: ["là", "2", ""].map(String::from) });
    assert_eq!(game.character(ann).repute.home, "port");
}

#[test]
fn a_world_can_have_no_beds() {
    assert_eq!(cost_of_a_night(TestWorld::new().set("rules.inn_guests", "'nobody'")), 0);
}

#[test]
fn right_answers_in_any_case_make_a_citizen_even_of_one_from_elsewhere() {
    let (mut game, ann, dialog) = guest(TestWorld::new(), "Hill");
    let open = game.one::<CitizenOpenServerPacket>(ann);
    assert_eq!(
        (open.current_home_id, open.questions),
        (0, ["Où?", "Tides?", ""].map(String::from))
    );
    for (answers, wrong, home) in [(["", "3", ""], 2, "Hill"), ([" LÀ", "2", "spare"], 0, "port")]
    {
        game.inn(ann, Request::Join { dialog, answers: answers.map(String::from) });
        assert_eq!(game.one::<CitizenReplyServerPacket>(ann).questions_wrong, wrong);
        assert_eq!(game.character(ann).repute.home, home);
    }
    game.inn(ann, Request::Open { npc_index: HOST });
    let open = game.one::<CitizenOpenServerPacket>(ann);
    assert_eq!(open.current_home_id, open.behavior_id);
}

#[test]
fn only_a_citizen_can_sleep_or_give_up_citizenship() {
    let (mut game, ann, dialog) = guest(TestWorld::new(), "Hill");
    game.inn(ann, Request::Sleep { dialog });
    game.inn(ann, Request::Leave);
    assert_eq!(game.refusals(ann), ["Only citizens of Port can sleep here."]);
    let reply = game.one::<CitizenRemoveServerPacket>(ann).reply_code;
    assert_eq!(
        (reply, &*game.character(ann).repute.home),
        (InnUnsubscribeReply::NotCitizen, "Hill")
    );
}

#[test]
fn the_price_the_rest_and_the_room_are_saved_in_one_batch() {
    let (mut game, ann, dialog) = guest(TestWorld::new(), "port");
    game.inn(ann, Request::AskForBed { dialog });
    assert_eq!(game.one::<CitizenRequestServerPacket>(ann).cost, 30);
    game.inn(ann, Request::Sleep { dialog });
    let room = Spot { map: 2, tile: at(3, 3) };
    let [Change::Holding { amount: 70, .. }, Change::Standing { standing, .. }] =
        &game.batches.last().unwrap()[..]
    else {
        panic!("{:?}", game.batches)
    };
    assert_eq!((standing.hp, standing.spot, game.warps()), (1000, room, vec![room]));
}

#[test]
fn a_price_that_was_not_quoted_is_not_charged() {
    let (mut game, ann, dialog) = guest(TestWorld::new(), "port");
    game.inn(ann, Request::Sleep { dialog });
    game.character(ann).standing.hp -= 10;
    game.inn(ann, Request::Sleep { dialog });
    game.reload(&TestWorld::new().set("rules.sleep_price", 2).with_village());
    game.inn(ann, Request::Sleep { dialog });
    let told =
        [30, 40, 80].map(|gold| format!("The price is now {gold} gold. Ask again if you agree."));
    assert_eq!((game.refusals(ann), game.holds(ann, [GOLD])), (told.into(), [100]));
    game.inn(ann, Request::Sleep { dialog });
    assert_eq!(game.holds(ann, [GOLD]), [20]);
}

#[test]
fn a_night_that_costs_more_than_a_purse_holds_is_refused() {
    let setup = TestWorld::new().set("rules.sleep_price", 10_000).set("formulas.hp", "'64008'");
    let (mut game, ann, dialog) = guest(setup, "port");
    game.inn(ann, Request::AskForBed { dialog });
    game.inn(ann, Request::Sleep { dialog });
    assert_eq!(game.one::<CitizenRequestServerPacket>(ann).cost, 630_380_000);
    assert_eq!((game.refusals(ann), game.hp(ann)), (vec![NOT_ENOUGH.into()], 970));
}

#[test]
fn nothing_is_done_after_a_step_or_while_the_store_is_behind() {
    let (mut game, ann, dialog) = guest(TestWorld::new(), "port");
    game.inn(ann, Request::AskForBed { dialog });
    let answers = ["là", "2", ""].map(String::from);
    let requests = [Request::Sleep { dialog }, Request::Join { dialog, answers }, Request::Leave];
    game.store = Health::Behind;
    requests.iter().for_each(|request| game.inn(ann, request.clone()));
    assert_eq!(game.refusals(ann), [CANNOT_SAVE; 3]);
    game.store = Health::Keeping;
    game.walk(ann, Direction::Down);
    requests.iter().for_each(|request| game.inn(ann, request.clone()));
    assert_eq!(game.refusals(ann), [NOT_OPEN; 3]);
    assert_eq!((game.holds(ann, [GOLD]), &*game.character(ann).repute.home), ([100], "port"));
}

use super::*;
use crate::content::Spot;
use crate::testing::town::*;

/// Indexes of NPCs.
const HOST: i32 = 1;
pub const BARBER: i32 = 2;
pub const LAWYER: i32 = 3;
pub const PRIEST: i32 = 4;

pub const HARP: i32 = 6;
pub const BAND: i32 = 7;
pub const GOWN: i32 = 8;

const HOMES: &str = r#"[
    { key = "port", name = "Port", spawn = [2, 9, 9], room = [2, 3, 3], npcs = ["Host"], questions = [
        { ask = "Où?", answer = "Là" }, { ask = "Tides?", answer = "2" },
    ] },
    { name = "Hill", spawn = [2, 20, 20] },
]"#;

/// A player on (5, 5) sees all its townsfolk, and has a jukebox to the left.
pub fn village(setup: TestWorld) -> TestWorld {
    let folk = [("Host", "inn"), ("Barber", "barber"), ("Lawyer", "lawyer"), ("Priest", "priest")];
    let setup = folk.into_iter().zip(4..).fold(setup, |setup, ((name, kind), x)| {
        let setup = setup.npc(&format!("name = '{name}', type = '{kind}'"));
        setup.spawn_with(name, (x, 2), "speed = 7")
    });
    let items = "{ id = 6, name = 'Harp', type = 'weapon', spec1 = 49 },
        { id = 7, name = 'Band', type = 'ring' }, { id = 8, name = 'Gown', type = 'armor' },";
    setup
        .items(items)
        .set("spell", "[{ id = 1, name = 'Bard', type = 'bard' }]")
        .set("instruments", "['Harp']")
        .set("home", HOMES)
        .map("legend", "{ J.tile = 'jukebox' }")
        .draw('J', [(4, 5)])
}

impl Stage {
    fn inn(&mut self, session: SessionId, request: Request) {
        self.act(session, Action::Inn(request));
    }

    /// Whatever the server has said in a player's chat.
    pub fn server_lines(&mut self, session: SessionId) -> Vec<String> {
        self.take::<TalkServerServerPacket>(session).into_iter().map(|it| it.message).collect()
    }
}

/// With 100 gold, 30 HP missing, and the inn's dialog open.
fn guest(setup: TestWorld, home: &str) -> (Stage, SessionId, i32) {
    let mut stage = village(setup).stage();
    let ann = stage.enter_as("ann", (5, 5), |record| {
        (record.repute.home, record.standing.hp) = (home.into(), 970);
        record.items.insert(GOLD, 100);
    });
    stage.inn(ann, Request::Open { npc_index: HOST });
    let dialog = stage.dialog(ann);
    (stage, ann, dialog)
}

pub fn cost_of_a_night(setup: TestWorld) -> i64 {
    let (mut stage, ann, dialog) = guest(setup, "port");
    stage.inn(ann, Request::AskForBed { dialog });
    stage.inn(ann, Request::Sleep { dialog });
    (100 - stage.holds(ann, [GOLD])[0]).into()
}

#[test]
fn right_answers_in_any_case_make_a_citizen_even_of_one_from_elsewhere() {
    let (mut stage, ann, dialog) = guest(TestWorld::new(), "Hill");
    let open = stage.one::<CitizenOpenServerPacket>(ann);
    assert_eq!(
        (open.current_home_id, open.questions),
        (0, ["Où?", "Tides?", ""].map(String::from))
    );
    for (answers, wrong, home) in [(["", "3", ""], 2, "Hill"), ([" LÀ", "2", "spare"], 0, "port")]
    {
        stage.inn(ann, Request::Join { dialog, answers: answers.map(String::from) });
        assert_eq!(stage.one::<CitizenReplyServerPacket>(ann).questions_wrong, wrong);
        assert_eq!(stage.character(ann).repute.home, home);
    }
    stage.inn(ann, Request::Open { npc_index: HOST });
    let open = stage.one::<CitizenOpenServerPacket>(ann);
    assert_eq!(open.current_home_id, open.behavior_id);
}

#[test]
fn only_a_citizen_can_sleep_or_give_up_citizenship() {
    let (mut stage, ann, dialog) = guest(TestWorld::new(), "Hill");
    stage.inn(ann, Request::Sleep { dialog });
    stage.inn(ann, Request::Leave);
    assert_eq!(stage.refusals(ann), ["Only citizens of Port can sleep here."]);
    let reply = stage.one::<CitizenRemoveServerPacket>(ann).reply_code;
    assert_eq!(
        (reply, &*stage.character(ann).repute.home),
        (InnUnsubscribeReply::NotCitizen, "Hill")
    );
}

#[test]
fn the_price_the_rest_and_the_room_are_saved_in_one_batch() {
    let (mut stage, ann, dialog) = guest(TestWorld::new(), "port");
    stage.inn(ann, Request::AskForBed { dialog });
    assert_eq!(stage.one::<CitizenRequestServerPacket>(ann).cost, 30);
    stage.inn(ann, Request::Sleep { dialog });
    let room = Spot { map: 2, tile: at(3, 3) };
    let [Change::Holding { amount: 70, .. }, Change::Standing { standing, .. }] =
        &stage.batches.last().unwrap()[..]
    else {
        panic!("{:?}", stage.batches)
    };
    assert_eq!((standing.hp, standing.spot, stage.warps()), (1000, room, vec![room]));
}

#[test]
fn a_price_that_was_not_quoted_is_not_charged() {
    let (mut stage, ann, dialog) = guest(TestWorld::new(), "port");
    stage.inn(ann, Request::Sleep { dialog });
    stage.character(ann).standing.hp -= 10;
    stage.inn(ann, Request::Sleep { dialog });
    stage.reload(&village(TestWorld::new().set("rules.sleep_price", 2)));
    stage.inn(ann, Request::Sleep { dialog });
    let told =
        [30, 40, 80].map(|gold| format!("The price is now {gold} gold. Ask again if you agree."));
    assert_eq!((stage.refusals(ann), stage.holds(ann, [GOLD])), (told.into(), [100]));
    stage.inn(ann, Request::Sleep { dialog });
    assert_eq!(stage.holds(ann, [GOLD]), [20]);
}

#[test]
fn a_night_that_costs_more_than_a_purse_holds_is_refused() {
    let setup = TestWorld::new().set("rules.sleep_price", 10_000).set("formulas.hp", "'64008'");
    let (mut stage, ann, dialog) = guest(setup, "port");
    stage.inn(ann, Request::AskForBed { dialog });
    stage.inn(ann, Request::Sleep { dialog });
    assert_eq!(stage.one::<CitizenRequestServerPacket>(ann).cost, 630_380_000);
    assert_eq!((stage.refusals(ann), stage.hp(ann)), (vec![SHORT.into()], 970));
}

#[test]
fn nothing_is_done_after_a_step_or_while_the_store_is_behind() {
    let (mut stage, ann, dialog) = guest(TestWorld::new(), "port");
    stage.inn(ann, Request::AskForBed { dialog });
    let answers = ["là", "2", ""].map(String::from);
    let requests = [Request::Sleep { dialog }, Request::Join { dialog, answers }, Request::Leave];
    stage.store = Health::Behind;
    requests.iter().for_each(|request| stage.inn(ann, request.clone()));
    assert_eq!(stage.refusals(ann), [BEHIND; 3]);
    stage.store = Health::Keeping;
    stage.walk(ann, Direction::Down);
    requests.iter().for_each(|request| stage.inn(ann, request.clone()));
    assert_eq!(stage.refusals(ann), [NOT_OPEN; 3]);
    assert_eq!((stage.holds(ann, [GOLD]), &*stage.character(ann).repute.home), ([100], "port"));
}

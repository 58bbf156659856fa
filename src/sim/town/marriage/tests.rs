use super::*;
use crate::records::{Marriage, SocietyChange};
use crate::sim::character::outfit::ARMOR;
use crate::testing::kit::prelude::*;

const OFF: &str = "The wedding is called off.";

fn chapel(setup: TestWorld) -> TestWorld {
    setup.with_village().set("wedding", "{ ring = 'Band', dress = 'Gown', music = 40 }")
}

fn marriage(fiance: &str, partner: &str) -> Marriage {
    Marriage { fiance: fiance.into(), partner: partner.into() }
}

impl TestGame {
    fn ask(&mut self, session: SessionId, request: Request) {
        self.act(session, Action::Marriage(request));
    }

    /// Logs in a character of level 5, in a gown, with 20,000 gold.
    fn enter_partner(&mut self, name: &str, x: i32, ties: Marriage) -> SessionId {
        let session = self.enter_as(name, (x, 5), |record| {
            (record.progress.level, record.belongings.worn[ARMOR]) = (5, GOWN);
            record.items.insert(GOLD, 20_000);
        });
        self.character(session).ties.marriage = ties;
        session
    }

    fn see_lawyer(&mut self, session: SessionId, divorce: bool, name: &str) {
        self.ask(session, Request::OpenLaw { npc_index: LAWYER });
        let (dialog, name) = (self.dialog(session), name.into());
        let request = if divorce {
            Request::Divorce { dialog, name }
        } else {
            Request::Engage { dialog, name }
        };
        self.ask(session, request);
    }

    fn lawyers_replies(&mut self, session: SessionId) -> Vec<MarriageReply> {
        self.take::<MarriageReplyServerPacket>(session).iter().map(|it| it.reply_code).collect()
    }

    fn priests_replies(&mut self, session: SessionId) -> Vec<PriestReply> {
        self.take::<PriestReplyServerPacket>(session).iter().map(|it| it.reply_code).collect()
    }

    /// Proposes, and returns the proposal's id.
    fn propose(&mut self, session: SessionId, name: &str) -> i32 {
        self.ask(session, Request::OpenPriest { npc_index: PRIEST });
        let dialog = self.dialog(session);
        if dialog != 0 {
            self.ask(session, Request::Propose { dialog, name: name.into() });
        }
        dialog
    }

    fn partners(&mut self, couple: [SessionId; 2]) -> [String; 2] {
        couple.map(|it| self.character(it).ties.marriage.partner.clone())
    }
}

fn engaged(setup: TestWorld) -> (TestGame, [SessionId; 2]) {
    let mut game = chapel(setup).start();
    let ann = game.enter_partner("ann", 5, marriage("bo", ""));
    let bo = game.enter_partner("bo", 6, marriage("ann", ""));
    (game, [ann, bo])
}

/// Bo has said "I do", and Ann has just been asked.
fn at_the_altar() -> (TestGame, [SessionId; 2]) {
    let (mut game, [ann, bo]) = engaged(TestWorld::new());
    let proposal = game.propose(ann, "bo");
    game.ask(bo, Request::Accept { proposal });
    game.run(32_000);
    game.ask(bo, Request::SayIDo);
    game.run(4000);
    assert_eq!([ann, bo].map(|it| game.priests_replies(it)), [[PriestReply::DoYou]; 2]);
    (game, [ann, bo])
}

pub fn lawyers_fee(setup: TestWorld, divorce: bool) -> i64 {
    let mut game = chapel(setup).start();
    let ann = game.enter_partner("ann", 5, marriage("", if divorce { "bo" } else { "" }));
    game.see_lawyer(ann, divorce, "bo");
    (20_000 - game.holds(ann, [GOLD])[0]).into()
}

pub fn proposals_at_level_5(setup: TestWorld) -> i64 {
    let (mut game, [ann, bo]) = engaged(setup);
    game.propose(ann, "bo");
    game.run(50);
    game.take::<PriestRequestServerPacket>(bo).len() as i64
}

#[test]
fn approval_is_saved_with_its_price_and_nothing_else_is_charged_for() {
    let mut game = chapel(TestWorld::new()).start();
    let ann = game.enter_holding("ann", (5, 5), &[(GOLD, 999)]);
    for name in ["", "ann", "b0", "bo", "bo", "cy"] {
        game.see_lawyer(ann, false, name);
    }
    game.see_lawyer(ann, true, "bo");
    use MarriageReply::*;
    assert_eq!(
        game.lawyers_replies(ann),
        [WrongName, WrongName, WrongName, Success, NotEnoughGold, NotMarried]
    );
    assert_eq!(game.refusals(ann), ["You already have approval to marry bo."]);
    let approval = SocietyChange::Marriage { name: "ann".into(), marriage: marriage("bo", "") };
    let price = Change::Holding { character: 1, item: GOLD, amount: 499 };
    assert_eq!(game.batches.last().unwrap(), &[price, Change::Society(approval)]);
}

#[test]
fn a_lawyer_does_nothing_after_a_step_or_while_the_store_is_behind() {
    let (mut game, [ann, _]) = engaged(TestWorld::new());
    game.store = Health::Behind;
    game.see_lawyer(ann, false, "cy");
    let dialog = game.dialog(ann);
    game.store = Health::Keeping;
    game.walk(ann, Direction::Down);
    game.ask(ann, Request::Engage { dialog, name: "cy".into() });
    assert_eq!(game.refusals(ann), [CANNOT_SAVE, NOT_OPEN]);
    assert_eq!(game.character(ann).ties.marriage, marriage("bo", ""));
}

#[test]
fn of_two_who_divorce_at_once_only_the_first_pays() {
    let mut game = chapel(TestWorld::new()).start();
    let ann = game.enter_partner("ann", 5, marriage("", "bo"));
    let bo = game.enter_partner("bo", 6, marriage("", "ann"));
    game.see_lawyer(ann, false, "cy");
    game.see_lawyer(ann, true, "cy");
    game.see_lawyer(ann, true, "bo");
    game.see_lawyer(bo, true, "ann");
    use MarriageReply::*;
    assert_eq!(game.lawyers_replies(ann), [AlreadyMarried, WrongName, Success]);
    assert_eq!(game.lawyers_replies(bo), [DivorceNotification, NotMarried]);
    assert_eq!([ann, bo].map(|it| game.holds(it, [GOLD])), [[10_000], [20_000]]);
}

#[test]
fn a_priest_says_what_stands_in_the_way() {
    use PriestReply::*;
    let gown = |game: &mut TestGame, it| {
        game.act(
            it,
            Action::Gear(crate::sim::economy::gear::Request::TakeOff { item: GOWN, side: 0 }),
        )
    };
    type Spoil<'a> = &'a dyn Fn(&mut TestGame, [SessionId; 2]);
    let cases: [(Spoil<'_>, _); 7] = [
        (&|game, [ann, _]| gown(game, ann), NotDressed),
        (&|game, [_, bo]| gown(game, bo), PartnerNotDressed),
        (&|game, [_, bo]| game.leave(bo), PartnerNotPresent),
        (&|game, [_, bo]| game.place(bo, (30, 30)), PartnerNotPresent),
        (&|game, [ann, _]| game.character(ann).ties.marriage = marriage("cy", ""), NoPermission),
        (&|game, [_, bo]| game.character(bo).ties.marriage = marriage("", ""), NoPermission),
        (
            &|game, [_, bo]| game.character(bo).ties.marriage = marriage("", "cy"),
            PartnerAlreadyMarried,
        ),
    ];
    for (spoil, reply) in cases {
        let (mut game, couple @ [ann, _]) = engaged(TestWorld::new());
        spoil(&mut game, couple);
        game.propose(ann, "bo");
        assert_eq!(game.priests_replies(ann), [reply]);
    }
    let (mut game, _) = at_the_altar();
    let cy = game.enter_partner("cy", 7, marriage("di", ""));
    game.propose(cy, "di");
    assert_eq!(game.priests_replies(cy), [Busy]);
}

#[test]
fn a_proposal_is_for_the_one_who_was_asked_and_lapses() {
    let (mut game, [ann, bo]) = engaged(TestWorld::new());
    let proposal = game.propose(ann, "bo");
    game.ask(ann, Request::Accept { proposal });
    game.run(61_000);
    game.ask(bo, Request::Accept { proposal });
    assert_eq!([ann, bo].map(|it| game.refusals(it)), [["They are no longer asking."]; 2]);
}

#[test]
fn both_rings_and_both_marriages_are_one_batch_even_across_a_reload() {
    let (mut game, [ann, bo]) = at_the_altar();
    game.ask(bo, Request::SayIDo);
    assert_eq!(game.refusals(bo), [NOT_OPEN], "nobody answers for another");
    game.reload(&chapel(TestWorld::new().spawn_with("Sheep", (30, 30), "speed = 7")));
    game.ask(ann, Request::SayIDo);
    game.run(4000);
    assert_eq!(game.partners([ann, bo]), ["bo", "ann"]);
    let is_vow = |it: &&Change| {
        matches!(it, Change::Society(_) | Change::Holding { item: BAND, amount: 1, .. })
    };
    let vows = game.batches.iter().map(|batch| batch.iter().filter(is_vow).count());
    assert_eq!(Vec::from_iter(vows.filter(|count| *count > 0)), [4]);
    assert_eq!(game.one::<JukeboxPlayerServerPacket>(ann).mfx_id, 40);
    let last = game.take::<NpcPlayerServerPacket>(ann).pop().unwrap().chats.remove(0);
    assert_eq!(
        (last.npc_index, &*last.message),
        (PRIEST + 1, "Then Bo and Ann are married. Wish them joy!")
    );
}

#[test]
fn the_hub_knows_of_a_marriage_as_it_is_queued_and_does_not_save_it_again() {
    let mut game = chapel(TestWorld::new()).start_with_hub();
    let [ann, bo] = game.join(["ann", "bo"]);
    game.place(ann, (5, 5));
    game.see_lawyer(ann, false, "bo");
    assert_eq!(game.hub().ties("ann").marriage, marriage("bo", ""));
    game.settle();
    assert_eq!(game.changes().filter(|it| matches!(it, Change::Society(_))).count(), 1);
    assert_eq!(game.character(bo).ties.marriage, marriage("", ""));
}

#[test]
fn a_wedding_that_cannot_go_on_ends_with_nothing_changed() {
    let spoils: [fn(&mut TestGame, SessionId); 6] = [
        |game, bo| game.leave(bo),
        |game, bo| game.place(bo, (30, 30)),
        |game, bo| game.character(bo).standing.hp = 0,
        |game, bo| game.see_lawyer(bo, false, "cy"),
        |game, _| game.reload(&TestWorld::new()),
        |game, _| game.store = Health::Behind,
    ];
    for spoil in spoils {
        let (mut game, [ann, bo]) = at_the_altar();
        game.ask(ann, Request::SayIDo);
        spoil(&mut game, bo);
        game.run(4000);
        assert_eq!(game.refusals(ann), [OFF]);
        assert_eq!(game.character(ann).ties.marriage, marriage("bo", ""));
        assert!(game.map.chapel.ceremony.is_none() && game.holds(ann, [BAND]) == [0]);
    }
    let (mut game, couple @ [_, bo]) = at_the_altar();
    game.run(30_000);
    assert_eq!(
        (game.refusals(bo), game.partners(couple)),
        (vec![OFF.into()], ["", ""].map(String::from))
    );
}

#[test]
fn a_wedding_has_the_clothes_the_wait_and_the_effect_that_its_world_gives_it() {
    let setup = TestWorld::new().with_village().items("{ id = 9, name = 'Veil', type = 'armor' },");
    let mut game =
        setup.set("wedding", "{ dress = ['Veil', 'Gown'], wait_seconds = 60, effect = 7 }").start();
    let ann = game.enter_partner("ann", 5, marriage("bo", ""));
    let bo = game.enter_partner("bo", 6, marriage("ann", ""));
    let proposal = game.propose(ann, "bo");
    game.ask(bo, Request::Accept { proposal });
    game.run(75_000);
    assert_eq!(game.priests_replies(bo), []);
    for partner in [bo, ann] {
        game.run(5000);
        game.ask(partner, Request::SayIDo);
    }
    game.run(5000);
    let shown = game.take::<EffectPlayerServerPacket>(ann);
    assert_eq!(Vec::from_iter(shown.iter().map(|it| it.effects[0].effect_id)), [7, 7]);
}

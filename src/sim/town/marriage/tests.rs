use super::*;
use crate::records::{Marriage, SocietyChange};
use crate::sim::character::outfit::ARMOR;
use crate::sim::town::inn::tests::{BAND, GOWN, LAWYER, PRIEST, village};
use crate::testing::town::*;

const OFF: &str = "The wedding is called off.";

fn chapel(setup: TestWorld) -> TestWorld {
    village(setup).set("wedding", "{ ring = 'Band', dress = 'Gown', music = 40 }")
}

fn marriage(fiance: &str, partner: &str) -> Marriage {
    Marriage { fiance: fiance.into(), partner: partner.into() }
}

impl Stage {
    fn ask(&mut self, session: SessionId, request: Request) {
        self.act(session, Action::Marriage(request));
    }

    /// At level 5, in a gown, with 20,000 gold.
    fn enter_suitor(&mut self, name: &str, x: i32, ties: Marriage) -> SessionId {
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

    fn verdicts(&mut self, session: SessionId) -> Vec<MarriageReply> {
        self.take::<MarriageReplyServerPacket>(session).iter().map(|it| it.reply_code).collect()
    }

    fn priests_replies(&mut self, session: SessionId) -> Vec<PriestReply> {
        self.take::<PriestReplyServerPacket>(session).iter().map(|it| it.reply_code).collect()
    }

    /// Gives the proposal's id.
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

fn engaged(setup: TestWorld) -> (Stage, [SessionId; 2]) {
    let mut stage = chapel(setup).stage();
    let ann = stage.enter_suitor("ann", 5, marriage("bo", ""));
    let bo = stage.enter_suitor("bo", 6, marriage("ann", ""));
    (stage, [ann, bo])
}

/// Bo has said "I do", and Ann has just been asked.
fn at_the_altar() -> (Stage, [SessionId; 2]) {
    let (mut stage, [ann, bo]) = engaged(TestWorld::new());
    let proposal = stage.propose(ann, "bo");
    stage.ask(bo, Request::Accept { proposal });
    stage.run(32_000);
    stage.ask(bo, Request::SayIDo);
    stage.run(4000);
    assert_eq!([ann, bo].map(|it| stage.priests_replies(it)), [[PriestReply::DoYou]; 2]);
    (stage, [ann, bo])
}

pub fn lawyers_fee(setup: TestWorld, divorce: bool) -> i64 {
    let mut stage = chapel(setup).stage();
    let ann = stage.enter_suitor("ann", 5, marriage("", if divorce { "bo" } else { "" }));
    stage.see_lawyer(ann, divorce, "bo");
    (20_000 - stage.holds(ann, [GOLD])[0]).into()
}

pub fn proposals_at_level_5(setup: TestWorld) -> i64 {
    let (mut stage, [ann, bo]) = engaged(setup);
    stage.propose(ann, "bo");
    stage.run(50);
    stage.take::<PriestRequestServerPacket>(bo).len() as i64
}

#[test]
fn approval_is_saved_with_its_price_and_nothing_else_is_charged_for() {
    let mut stage = chapel(TestWorld::new()).stage();
    let ann = stage.enter_holding("ann", (5, 5), &[(GOLD, 999)]);
    for name in ["", "ann", "b0", "bo", "bo", "cy"] {
        stage.see_lawyer(ann, false, name);
    }
    stage.see_lawyer(ann, true, "bo");
    use MarriageReply::*;
    assert_eq!(
        stage.verdicts(ann),
        [WrongName, WrongName, WrongName, Success, NotEnoughGold, NotMarried]
    );
    assert_eq!(stage.refusals(ann), ["You already have approval to marry bo."]);
    let approval = SocietyChange::Marriage { name: "ann".into(), marriage: marriage("bo", "") };
    let price = Change::Holding { character: 1, item: GOLD, amount: 499 };
    assert_eq!(stage.batches.last().unwrap(), &[price, Change::Society(approval)]);
}

#[test]
fn a_lawyer_does_nothing_after_a_step_or_while_the_store_is_behind() {
    let (mut stage, [ann, _]) = engaged(TestWorld::new());
    stage.store = Health::Behind;
    stage.see_lawyer(ann, false, "cy");
    let dialog = stage.dialog(ann);
    stage.store = Health::Keeping;
    stage.walk(ann, Direction::Down);
    stage.ask(ann, Request::Engage { dialog, name: "cy".into() });
    assert_eq!(stage.refusals(ann), [BEHIND, NOT_OPEN]);
    assert_eq!(stage.character(ann).ties.marriage, marriage("bo", ""));
}

#[test]
fn of_two_who_divorce_at_once_only_the_first_pays() {
    let mut stage = chapel(TestWorld::new()).stage();
    let ann = stage.enter_suitor("ann", 5, marriage("", "bo"));
    let bo = stage.enter_suitor("bo", 6, marriage("", "ann"));
    stage.see_lawyer(ann, false, "cy");
    stage.see_lawyer(ann, true, "cy");
    stage.see_lawyer(ann, true, "bo");
    stage.see_lawyer(bo, true, "ann");
    use MarriageReply::*;
    assert_eq!(stage.verdicts(ann), [AlreadyMarried, WrongName, Success]);
    assert_eq!(stage.verdicts(bo), [DivorceNotification, NotMarried]);
    assert_eq!([ann, bo].map(|it| stage.holds(it, [GOLD])), [[10_000], [20_000]]);
}

#[test]
fn a_priest_says_what_stands_in_the_way() {
    use PriestReply::*;
    let gown = |stage: &mut Stage, it| {
        stage.act(
            it,
            Action::Gear(crate::sim::economy::gear::Request::TakeOff { item: GOWN, side: 0 }),
        )
    };
    type Spoil<'a> = &'a dyn Fn(&mut Stage, [SessionId; 2]);
    let cases: [(Spoil<'_>, _); 7] = [
        (&|stage, [ann, _]| gown(stage, ann), NotDressed),
        (&|stage, [_, bo]| gown(stage, bo), PartnerNotDressed),
        (&|stage, [_, bo]| stage.leave(bo), PartnerNotPresent),
        (&|stage, [_, bo]| stage.place(bo, (30, 30)), PartnerNotPresent),
        (&|stage, [ann, _]| stage.character(ann).ties.marriage = marriage("cy", ""), NoPermission),
        (&|stage, [_, bo]| stage.character(bo).ties.marriage = marriage("", ""), NoPermission),
        (
            &|stage, [_, bo]| stage.character(bo).ties.marriage = marriage("", "cy"),
            PartnerAlreadyMarried,
        ),
    ];
    for (spoil, reply) in cases {
        let (mut stage, couple @ [ann, _]) = engaged(TestWorld::new());
        spoil(&mut stage, couple);
        stage.propose(ann, "bo");
        assert_eq!(stage.priests_replies(ann), [reply]);
    }
    let (mut stage, _) = at_the_altar();
    let cy = stage.enter_suitor("cy", 7, marriage("di", ""));
    stage.propose(cy, "di");
    assert_eq!(stage.priests_replies(cy), [Busy]);
}

#[test]
fn a_proposal_is_for_the_one_who_was_asked_and_lapses() {
    let (mut stage, [ann, bo]) = engaged(TestWorld::new());
    let proposal = stage.propose(ann, "bo");
    stage.ask(ann, Request::Accept { proposal });
    stage.run(61_000);
    stage.ask(bo, Request::Accept { proposal });
    assert_eq!([ann, bo].map(|it| stage.refusals(it)), [["They are no longer asking."]; 2]);
}

#[test]
fn both_rings_and_both_marriages_are_one_batch_even_across_a_reload() {
    let (mut stage, [ann, bo]) = at_the_altar();
    stage.ask(bo, Request::SayIDo);
    assert_eq!(stage.refusals(bo), [NOT_OPEN], "nobody answers for another");
    stage.reload(&chapel(TestWorld::new().spawn_with("Sheep", (30, 30), "speed = 7")));
    stage.ask(ann, Request::SayIDo);
    stage.run(4000);
    assert_eq!(stage.partners([ann, bo]), ["bo", "ann"]);
    let is_vow = |it: &&Change| {
        matches!(it, Change::Society(_) | Change::Holding { item: BAND, amount: 1, .. })
    };
    let vows = stage.batches.iter().map(|batch| batch.iter().filter(is_vow).count());
    assert_eq!(Vec::from_iter(vows.filter(|count| *count > 0)), [4]);
    assert_eq!(stage.one::<JukeboxPlayerServerPacket>(ann).mfx_id, 40);
    let last = stage.take::<NpcPlayerServerPacket>(ann).pop().unwrap().chats.remove(0);
    assert_eq!(
        (last.npc_index, &*last.message),
        (PRIEST + 1, "Then Bo and Ann are married. Wish them joy!")
    );
}

#[test]
fn a_wedding_that_cannot_go_on_ends_with_nothing_changed() {
    let spoils: [fn(&mut Stage, SessionId); 6] = [
        |stage, bo| stage.leave(bo),
        |stage, bo| stage.place(bo, (30, 30)),
        |stage, bo| stage.character(bo).standing.hp = 0,
        |stage, bo| stage.see_lawyer(bo, false, "cy"),
        |stage, _| stage.reload(&TestWorld::new()),
        |stage, _| stage.store = Health::Behind,
    ];
    for spoil in spoils {
        let (mut stage, [ann, bo]) = at_the_altar();
        stage.ask(ann, Request::SayIDo);
        spoil(&mut stage, bo);
        stage.run(4000);
        assert_eq!(stage.refusals(ann), [OFF]);
        assert_eq!(stage.character(ann).ties.marriage, marriage("bo", ""));
        assert!(stage.map.chapel.ceremony.is_none() && stage.holds(ann, [BAND]) == [0]);
    }
    let (mut stage, couple @ [_, bo]) = at_the_altar();
    stage.run(30_000);
    assert_eq!(
        (stage.refusals(bo), stage.partners(couple)),
        (vec![OFF.into()], ["", ""].map(String::from))
    );
}

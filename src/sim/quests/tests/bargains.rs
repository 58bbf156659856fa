//! Generated scripts that sell something, played by a customer who cheats.
//!
//! The judge runs no script. It knows what each bargain costs and gives, and which page was last
//! sent, and from those it says what every move must change.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;
use crate::content::traits::Trait;
use crate::sim::economy::training;
use crate::sim::scene::{Refusal, changes};
use crate::sim::{HubRequest, Input, Mail};
use crate::testing::kit::seeded;

/// A price is paid in one of two items, either of which a reload can take out of the world.
const TOKEN: i32 = 20;
const PRIZE: i32 = 21;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Coin {
    Item(i32),
    Points,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Ware {
    Prize,
    Experience,
    LessKarma,
    Voyage,
    VoyageToNowhere,
    Quake,
    Sequel,
    SequelThatIsGone,
    HomeThatIsGone,
    Secret,
}

/// How a script counts its price.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Gate {
    Rule,
    RuleThenSmallerRule,
    RuleUnlessPoor,
    RuleBetween,
    IfRich,
    UnlessPoor,
    LineIfRich,
    LineUnlessPoor,
}

#[derive(Debug, Clone)]
struct Bargain {
    coin: Coin,
    /// The price, in the parts that are taken one by one.
    parts: Vec<i32>,
    wares: Vec<Ware>,
    gate: Gate,
    /// How many pages must be answered.
    pages: usize,
    /// The answer that leads on: a link, or OK.
    link: Option<i32>,
    /// Whether another quest takes the price.
    has_till: bool,
    /// Whether the only ware is experience that comes with the last page, before it is paid for.
    is_on_credit: bool,
    ending: &'static str,
    /// Sorts the actions of the sale.
    order: [u8; 12],
}

fn bargain() -> impl Strategy<Value = Bargain> {
    use {Gate::*, Ware::*};
    let wares = [
        Prize,
        Experience,
        LessKarma,
        Voyage,
        VoyageToNowhere,
        Quake,
        Sequel,
        SequelThatIsGone,
        HomeThatIsGone,
        Secret,
    ];
    (
        select(&[Coin::Item(GOLD), Coin::Item(TOKEN), Coin::Points][..]),
        prop::collection::vec(1..3, 1..3),
        subsequence(wares.to_vec(), 1..3),
        select(
            &[
                Rule,
                RuleThenSmallerRule,
                RuleUnlessPoor,
                RuleBetween,
                IfRich,
                UnlessPoor,
                LineIfRich,
                LineUnlessPoor,
            ][..],
        ),
        1..3usize,
        select(&[Some(1), None][..]),
        [prop::bool::weighted(0.2), prop::bool::weighted(0.25)],
        select(&["Reset()", "Reset()", "ResetDaily()", "End()", "goto Begin"][..]),
        any::<[u8; 12]>(),
    )
        .prop_map(
            |(coin, parts, wares, gate, pages, link, [has_till, is_on_credit], ending, order)| {
                Bargain {
                    coin,
                    parts,
                    wares: if is_on_credit { Vec::new() } else { wares },
                    gate,
                    pages: if is_on_credit { 2 } else { pages },
                    is_on_credit,
                    link,
                    has_till,
                    ending,
                    order,
                }
            },
        )
}

impl Bargain {
    fn price(&self) -> i32 {
        self.parts.iter().sum()
    }

    fn rich(&self, amount: i32) -> String {
        match self.coin {
            Coin::Item(item) => format!("GotItems({item}, {amount})"),
            Coin::Points => format!("StatGreater(\"statpoints\", {})", amount - 1),
        }
    }

    fn poor(&self) -> String {
        match self.coin {
            Coin::Item(item) => format!("LostItems({item}, {})", self.price()),
            Coin::Points => format!("StatLess(\"statpoints\", {})", self.price()),
        }
    }

    fn takings(&self) -> impl Iterator<Item = String> {
        self.parts.iter().map(|part| match self.coin {
            Coin::Item(item) => format!("action RemoveItem({item}, {part}) "),
            Coin::Points => format!("action RemoveStat(\"statpoints\", {part}) "),
        })
    }

    /// Each page says its number. Link 2 has a rule, but is never on offer.
    fn page(&self, id: i32, page: usize) -> String {
        let text = format!("AddNpcText({id}, \"{page}\")");
        let (fixed, line, answer) = match self.link {
            Some(_) => (
                format!("action {text}"),
                format!("AddNpcInput({id}, 1, \"Yes\")"),
                "InputNpc(1)".into(),
            ),
            None => (String::new(), text, format!("TalkedToNpc({id})")),
        };
        let guard = match self.gate {
            Gate::LineIfRich if page == 1 => format!("if {}", self.rich(self.price())),
            Gate::LineUnlessPoor if page == 1 => {
                format!("if {} AddNpcChat({id}, \"No\") else", self.poor())
            }
            _ => "action".into(),
        };
        let next = if page == self.pages { "Sale".into() } else { format!("P{}", page + 1) };
        let credit = if self.is_on_credit && page == self.pages { "action GiveExp(1)" } else { "" };
        format!(
            "state P{page} {{ {credit} {fixed} {guard} {line} rule {answer} goto {next} rule InputNpc(2) goto Sale }}\n"
        )
    }

    fn sale(&self, id: i32) -> String {
        let giving = |ware: &Ware| match ware {
            Ware::Prize => "action GiveItem(21) ",
            Ware::Experience => "action GiveExp(1) ",
            Ware::LessKarma => "action RemoveKarma(1) ",
            Ware::Voyage => "action SetCoord(2, 1, 1) ",
            Ware::VoyageToNowhere => "action SetCoord(9, 1, 1) ",
            Ware::Quake => "action QuakeWorld() ",
            Ware::Sequel => "action StartQuest(9) ",
            Ware::SequelThatIsGone => "action StartQuest(99) ",
            Ware::HomeThatIsGone => "action SetHome(\"Nowhere\") ",
            Ware::Secret => "action ShowHint(\"Secret\") ",
        };
        let mut actions = Vec::from_iter(self.wares.iter().map(|ware| giving(ware).to_owned()));
        match self.has_till {
            true => actions.push(format!("action StartQuest({}) ", id + 10)),
            false => actions.extend(self.takings()),
        }
        actions.push(format!("action {} ", self.ending));
        let mut actions = Vec::from_iter(actions.into_iter().zip(self.order));
        // Going back before the price is taken would count the same coins for the next sale.
        actions.sort_by_key(|(action, rank)| (action.contains("goto"), *rank));
        actions.into_iter().map(|(action, _)| action).collect()
    }

    /// Returns the script of the quest, and that of the other quest which can take its price.
    fn scripts(&self, id: i32) -> [(i32, String); 2] {
        let rich = self.rich(self.price());
        let begin = match self.gate {
            Gate::RuleThenSmallerRule => {
                format!("rule {rich} goto Mid }} state Mid {{ rule {} goto P1", self.rich(1))
            }
            Gate::RuleUnlessPoor => format!("rule {} Reset() rule Always() goto P1", self.poor()),
            Gate::RuleBetween if self.coin == Coin::Points => {
                format!("rule StatBetween(\"statpoints\", {}, 999) goto P1", self.price())
            }
            Gate::Rule | Gate::RuleBetween => format!("rule {rich} goto P1"),
            Gate::IfRich => format!("if {rich} goto P1 action Reset()"),
            Gate::UnlessPoor => format!("if {} Reset() action goto P1", self.poor()),
            Gate::LineIfRich | Gate::LineUnlessPoor => "action goto P1".into(),
        };
        let pages = String::from_iter((1..=self.pages).map(|page| self.page(id, page)));
        let till = format!("state A {{ {} action Reset() }}", String::from_iter(self.takings()));
        [
            (id, format!("state Begin {{ {begin} }}\n{pages}state Sale {{ {} }}", self.sale(id))),
            (id + 10, till),
        ]
    }
}

/// Each `usize` picks a bargain.
#[derive(Debug, Clone, Copy)]
enum Move {
    Hail(usize),
    /// The customer gives each answer that leads on, up to the last page.
    Agree,
    Answer {
        bargain: usize,
        link: Option<i32>,
        is_stale: bool,
    },
    Earn(usize),
    Squander(usize, i32),
    Relog,
    Reload,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let links = select(&[None, Some(1), Some(2)][..]);
    let answer = (0..2usize, links, any::<bool>())
        .prop_map(|(bargain, link, is_stale)| Move::Answer { bargain, link, is_stale });
    let one = prop_oneof![
        5 => (0..2usize).prop_map(Move::Hail),
        7 => Just(Move::Agree),
        2 => answer,
        3 => (0..2usize).prop_map(Move::Earn),
        4 => (0..2usize, 1..5).prop_map(|(bargain, amount)| Move::Squander(bargain, amount)),
        1 => Just(Move::Relog),
        1 => Just(Move::Reload),
    ];
    prop::collection::vec(one, 80)
}

/// All that a customer has or has been given.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Wealth {
    gold: i32,
    tokens: i32,
    points: i32,
    prizes: i32,
    experience: i32,
    karma: i32,
    voyages: usize,
    quakes: usize,
    sequels: i32,
    secrets: usize,
}

impl Wealth {
    fn purse(&mut self, coin: Coin) -> &mut i32 {
        match coin {
            Coin::Item(GOLD) => &mut self.gold,
            Coin::Item(_) => &mut self.tokens,
            Coin::Points => &mut self.points,
        }
    }

    fn buy(&mut self, bargain: &Bargain) {
        *self.purse(bargain.coin) -= bargain.price();
        for ware in &bargain.wares {
            match ware {
                Ware::Prize => self.prizes += 1,
                Ware::Experience => self.experience += 1,
                Ware::LessKarma => self.karma -= 1,
                Ware::Voyage | Ware::VoyageToNowhere => self.voyages += 1,
                Ware::Quake => self.quakes += 1,
                Ware::Sequel => self.sequels += 1,
                Ware::Secret => self.secrets += 1,
                Ware::SequelThatIsGone | Ware::HomeThatIsGone => unreachable!("it is never sold"),
            }
        }
    }
}

struct Market {
    bargains: [Bargain; 2],
    game: TestGame,
    ann: SessionId,
    /// The item that the world lacks just now.
    lacking: Option<i32>,
    /// The last page that was sent, until it is answered.
    page: Option<QuestDialogServerPacket>,
    secrets: usize,
    sales: usize,
    cheats_foiled: usize,
}

impl Market {
    fn wealth(&mut self) -> Wealth {
        let Self { game, ann, .. } = self;
        self.secrets += game.refusals(*ann).iter().filter(|it| *it == "Secret").count();
        let [gold, tokens, prizes, sequels] = game.holds(*ann, [GOLD, TOKEN, PRIZE, ARROWS]);
        let [points, experience, karma] = [Trait::StatPoints, Trait::Experience, Trait::Karma]
            .map(|which| game.character(*ann).number(which));
        let is_a_quake = |it: &&(_, Mail)| matches!(it.1, Mail::Hub(HubRequest::QuakeWorld { .. }));
        let (voyages, quakes) = (game.warps().len(), game.mail.iter().filter(is_a_quake).count());
        let secrets = self.secrets;
        Wealth {
            gold,
            tokens,
            points,
            prizes,
            experience,
            karma,
            voyages,
            quakes,
            sequels,
            secrets,
        }
    }

    fn can_supply(&self, bargain: &Bargain) -> bool {
        let lacks = |item| self.lacking == Some(item);
        let lacks_a_ware = [Ware::VoyageToNowhere, Ware::SequelThatIsGone, Ware::HomeThatIsGone]
            .iter()
            .any(|it| bargain.wares.contains(it))
            || bargain.wares.contains(&Ware::Prize) && lacks(PRIZE);
        !(lacks_a_ware || bargain.coin == Coin::Item(TOKEN) && lacks(TOKEN))
    }

    fn answer(&mut self, which: usize, link: Option<i32>, is_stale: bool) {
        let (bargain, quest) = (self.bargains[which].clone(), which as i32 + 1);
        let dialog = self.game.dialog(self.ann) - i32::from(is_stale);
        // A page has at most one link, which follows its text.
        let was_shown = |page: &mut QuestDialogServerPacket| {
            let has_link = link.is_none() || link == Some(1) && page.dialog_entries.len() > 1;
            (page.session_id, page.quest_id) == (dialog, quest) && has_link
        };
        let page = self.page.take_if(was_shown).filter(|_| link == bargain.link);
        let page = page.map(|page| page.dialog_entries[0].line.parse::<usize>().unwrap());

        let mut expected = self.wealth();
        let can_pay = *expected.purse(bargain.coin) >= bargain.price();
        let is_guarded = matches!(bargain.gate, Gate::LineIfRich | Gate::LineUnlessPoor);
        let is_last = page == Some(bargain.pages);
        let is_a_sale = is_last && can_pay && self.can_supply(&bargain);
        let turns_the_page = page.is_some() && !is_last && (can_pay || !is_guarded);
        if is_a_sale {
            expected.buy(&bargain);
        }
        expected.experience += i32::from(turns_the_page && bargain.is_on_credit);
        // A step that only takes items, hints and resets cannot be told from giving up.
        let can_give_up = bargain.wares == [Ware::Secret]
            && bargain.ending == "Reset()"
            && !bargain.has_till
            && bargain.coin != Coin::Points;
        let is_takeable = self.lacking.is_none_or(|item| bargain.coin != Coin::Item(item));
        if is_last && !can_pay && can_give_up && is_takeable {
            *expected.purse(bargain.coin) = 0;
        }
        self.sales += usize::from(is_a_sale);
        self.cheats_foiled += usize::from(is_last && !can_pay);

        self.game.act(self.ann, Action::Quest(Request::Answer { dialog, quest, link }));
        assert_eq!(self.wealth(), expected);
        if is_last && !is_a_sale {
            assert_eq!(self.game.state(self.ann, quest).is_empty(), can_give_up);
        }
        let has_new_page = self.read_page();
        assert!(is_a_sale || has_new_page == turns_the_page);
        if self.game.map.scene.players[&self.ann].is_warping {
            self.relog();
        }
    }

    fn read_page(&mut self) -> bool {
        let page = self.game.take::<QuestDialogServerPacket>(self.ann).pop();
        page.map(|page| self.page = Some(page)).is_some()
    }

    fn relog(&mut self) {
        (self.ann, self.page) = (self.game.relog(self.ann), None);
    }

    fn talk_to(&mut self, which: usize) {
        let before = self.wealth();
        self.game.talk_to(self.ann, [ADA, BEN][which]);
        assert_eq!(self.wealth(), before);
        self.read_page();
    }

    fn earn(&mut self, which: usize) {
        let (coin, price) = (self.bargains[which].coin, self.bargains[which].price());
        let held = *self.wealth().purse(coin);
        let scene = &mut self.game.map.scene;
        let earned = match coin {
            Coin::Item(item) => changes::give_item(
                scene,
                self.ann,
                crate::records::Cause::Admin.into(),
                item,
                price,
            )
            .map(drop),
            Coin::Points => changes::set_number(scene, self.ann, Trait::StatPoints, held + price),
        };
        // A store that is behind, or a full purse, earns nothing.
        assert!(matches!(earned, Ok(()) | Err(Refusal::Ledger(_))));
        self.game.act(self.ann, Action::Refresh);
    }

    fn squander(&mut self, which: usize, amount: i32) {
        let action = match self.bargains[which].coin {
            Coin::Item(item) => Action::Junk { item, amount: 1 },
            Coin::Points => Action::Training(training::Request::RaiseStat(0)),
        };
        (0..amount).for_each(|_| self.game.act(self.ann, action.clone()));
    }
}

/// Returns how many sales were made, and how many were refused for want of the price.
fn play(bargains: [Bargain; 2], removable: i32, moves: Vec<Move>) -> [usize; 2] {
    let scripts = [bargains[0].scripts(1), bargains[1].scripts(2)].concat();
    let mut scripts = Vec::from_iter(scripts.iter().map(|(id, script)| (*id, &**script)));
    scripts.push((9, "state A { action GiveItem(8) action Reset() }"));
    let row = |id| format!("{{ id = {id}, name = 'Item {id}' }},");
    let lesser = setup(&scripts).items(&row(TOKEN + PRIZE - removable));
    let [whole, lesser] = [lesser.clone().items(&row(removable)), lesser].map(|it| it.world());
    assert_eq!(*whole.faults, []);

    let mut game = TestGame::new(&whole, Default::default());
    let ann = game.enter("ann", (5, 5));
    let (lacking, page, secrets, sales, cheats_foiled) = Default::default();
    let mut market = Market { bargains, game, ann, lacking, page, secrets, sales, cheats_foiled };
    for next in moves {
        match next {
            Move::Hail(which) => market.talk_to(which),
            Move::Agree => {
                let which = market.page.as_ref().map_or(0, |page| page.quest_id as usize - 1);
                market.answer(which, market.bargains[which].link, false);
            }
            Move::Answer { bargain, link, is_stale } => market.answer(bargain, link, is_stale),
            Move::Earn(which) => market.earn(which),
            Move::Squander(which, amount) => market.squander(which, amount),
            Move::Relog => market.relog(),
            Move::Reload => {
                market.lacking = market.lacking.xor(Some(removable));
                let world = if market.lacking.is_some() { &lesser } else { &whole };
                market.game.input(Input::Reload(world.content.clone()));
            }
        }
    }
    [market.sales, market.cheats_foiled]
}

#[test]
fn whatever_a_customer_does_a_script_gives_all_for_its_whole_price_or_nothing_for_nothing() {
    let cases = ([bargain(), bargain()], select(&[TOKEN, PRIZE][..]), moves());
    let seen = std::cell::Cell::new([0, 0]);
    let mut runner = proptest::test_runner::TestRunner::new(ProptestConfig {
        max_shrink_iters: 200,
        ..seeded()
    });
    let outcome = runner.run(&cases, |(bargains, removable, moves)| {
        let ([sales, foiled], before) = (play(bargains, removable, moves), seen.get());
        seen.set([before[0] + sales, before[1] + foiled]);
        Ok(())
    });
    outcome.unwrap();
    assert!(seen.get().iter().all(|count| *count >= 100), "too little was tried: {seen:?}");
}

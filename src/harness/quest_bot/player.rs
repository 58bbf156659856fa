//! One character on a harness of its own: what it knows, how it acts, and its limits.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::pin;
use std::time::Duration;

use eolib::protocol::Coords;
use futures_util::future::{Either, select};

use super::plan::Point;
use super::pursuit::Errand;
use super::regions::Reach;
use super::{Survey, Tried};
use crate::bot::{self, Bot};
use crate::content::Spot;
use crate::content::quest::{Condition, Quest};
use crate::content::traits::Trait;
use crate::harness::{Harness, world_for_a_run};
use crate::lock::lock;
use crate::records::QuestProgress;
use crate::sim::{AdminAction, Character, QuestTrace};

const NAME: &str = "quester";

/// The most steps for one quest, over all its characters. A step is a fight, an answer or the like.
pub(super) const MAX_STEPS: u32 = 20_000;

/// The most pretend time for one character, and for one step.
const MAX_PLAY: Duration = Duration::from_secs(12 * 3600);
const MAX_STEP_MS: i64 = 1_800_000;

const PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSES_FOR_A_WARP: usize = 100;

/// The value of each of the bot's six stats.
const STRENGTH: i32 = 30_000;

/// An error lists at most this many of the ways that were tried.
const MAX_REASONS: usize = 3;

pub(super) struct Player<'s, 'w> {
    pub survey: &'s Survey<'w>,
    harness: Harness,
    pub bot: Bot,
    /// The other members of its party.
    pub friends: Vec<Bot>,
    /// The character as the server had it after the last step.
    pub character: Character,
    /// Each state that a quest has entered and each action that it has run, by the quest's id.
    pub trace: Vec<(i32, Point)>,
    pub steps: u32,
    pub landings: Vec<Spot>,
    pub reach: Reach,
    /// The quests that the bot is working on. Each waits for the next.
    pub errands: Vec<Errand<'w>>,
    /// The items and the spells that it is trying to get, so that none is needed for itself.
    pub sought: Vec<i32>,
    pub studied: Vec<i32>,
    /// The kinds of NPC that it has met.
    pub met: BTreeSet<i32>,
    pub kills_for: BTreeMap<i32, i32>,
    /// The first packet in which to look for a notice.
    pub notice_mark: u64,
    help: Vec<(String, i32)>,
    other_players: usize,
}

/// Returns the server's reason for a refusal, without the packet that it refused.
fn cause_of(error: &bot::Error) -> String {
    let words = error.to_string();
    let cause = words.split_once(" was refused: ").or(words.split_once(": "));
    cause.map_or(&*words, |(_, cause)| cause).into()
}

fn log_in(harness: &Harness, name: &str) -> Tried<Bot> {
    // What would upset a client is no fault of a quest.
    harness.run(async |game| game.lenient().join(name).await).map_err(|error| error.to_string())
}

fn look_at_the_character(harness: &Harness) -> Option<Character> {
    lock(&harness.pretend.driver).find_character(NAME).map(|(_, character)| character.clone())
}

fn has_arrived(harness: &Harness) -> bool {
    let driver = lock(&harness.pretend.driver);
    driver.find_character(NAME).is_some_and(|(session, character)| {
        driver.map(character.standing.spot.map).is_some_and(|map| !map.is_warping(session))
    })
}

/// Returns what quests have done since the last call.
fn take_trace(harness: &Harness) -> Vec<QuestTrace> {
    let driver = lock(&harness.pretend.driver);
    driver.shared.queues().quest_trace.replace(Vec::new()).unwrap_or_default()
}

impl<'s, 'w> Player<'s, 'w> {
    /// Makes a strong character for a quest, on which some steps have been spent already.
    pub fn join(survey: &'s Survey<'w>, quest: &Quest, seed: u64, steps: u32) -> Tried<Self> {
        let harness = Harness::new(&world_for_a_run(&survey.world, seed));
        take_trace(&harness);
        let bot = log_in(&harness, NAME)?;
        let character = look_at_the_character(&harness).ok_or("its character is on no map")?;
        let (landings, mut reach) = (survey.landings(quest), Reach::default());
        survey.regions.extend(&mut reach, landings.clone(), |_| false);
        let mut player = Self {
            survey,
            harness,
            bot,
            friends: Vec::new(),
            character,
            trace: Vec::new(),
            steps,
            landings,
            reach,
            errands: Vec::new(),
            sought: Vec::new(),
            studied: Vec::new(),
            met: BTreeSet::new(),
            kills_for: BTreeMap::new(),
            notice_mark: 0,
            help: Vec::new(),
            other_players: 0,
        };
        player.strengthen().map(|()| player)
    }

    pub fn is_spent(&self) -> bool {
        self.steps > MAX_STEPS || self.harness.elapsed() > MAX_PLAY
    }

    pub fn spend_a_step(&mut self) -> Tried {
        self.steps += 1;
        match self.is_spent() {
            true => Err(format!(
                "the bot gave up at its limit of {MAX_STEPS} steps or {} hours",
                MAX_PLAY.as_secs() / 3600
            )),
            false => Ok(()),
        }
    }

    /// Runs a verb as one step, and then looks at what has changed.
    pub fn act<T>(&mut self, verb: impl AsyncFnOnce(&mut Bot) -> bot::Result<T>) -> Tried<T> {
        self.spend_a_step()?;
        let timer = self.harness.pretend.clock.sleep_until(self.now_ms() + MAX_STEP_MS);
        let Self { harness, bot, .. } = self;
        let done = harness.run(async |_| {
            let done = match select(pin!(verb(bot)), timer).await {
                Either::Left((done, _)) => done.map_err(|error| cause_of(&error)),
                Either::Right(_) => Err(format!("it took over {} minutes", MAX_STEP_MS / 60_000)),
            };
            // A session may keep a warp back for a while, so the bot does not know of it yet.
            for _ in 0..MAX_PAUSES_FOR_A_WARP {
                if has_arrived(harness) || bot.wait(PAUSE).await.is_err() {
                    break;
                }
            }
            bot.rest().await.map_err(|error| cause_of(&error)).and(done)
        });
        self.trace.extend(take_trace(harness).into_iter().filter_map(|it| {
            let point =
                it.action.map_or(Point::Entering(it.state), |nth| Point::Action(it.state, nth));
            (it.character == self.character.id).then_some((it.quest, point))
        }));
        if let Some(character) = look_at_the_character(&self.harness) {
            self.character = character;
        }
        self.survey.regions.extend(&mut self.reach, vec![self.character.standing.spot], |_| false);
        done
    }

    /// Lets the server do what it has been told.
    pub fn pause(&mut self) -> Tried {
        self.act(async |bot| bot.wait(PAUSE).await)
    }

    /// Helps the bot as an admin's command would.
    pub fn order(&mut self, action: AdminAction) -> Tried {
        self.command(NAME, action)?;
        self.pause()
    }

    fn command(&self, name: &str, action: AdminAction) -> Tried {
        lock(&self.harness.pretend.driver).command(name, action)
    }

    pub fn strengthen(&mut self) -> Tried {
        for stat in 0..6 {
            self.command(NAME, AdminAction::SetNumber(Trait::Base(stat), STRENGTH))?;
        }
        self.set_vitals(i32::MAX)
    }

    /// Sets the bot's HP and its TP, up to their maximums.
    pub fn set_vitals(&mut self, points: i32) -> Tried {
        self.order(AdminAction::SetVitals { hp: Some(points), tp: Some(points) })
    }

    /// Logs a new character in, and carries it to a spot. Returns its name and its bot.
    pub fn bring_a_player(&mut self, to: Spot) -> Tried<(String, Bot)> {
        self.other_players += 1;
        let digits = self.other_players.to_string().into_bytes().into_iter();
        let name =
            "other".to_owned() + &String::from_iter(digits.map(|it| char::from(it - b'0' + b'a')));
        let other = log_in(&self.harness, &name)?;
        self.command(&name, AdminAction::Warp(to))?;
        self.note_help("other players brought".into(), 1);
        self.pause().map(|()| (name, other))
    }

    pub fn now_ms(&self) -> i64 {
        self.harness.pretend.clock.now_ms()
    }

    pub fn progress(&self, quest: i32) -> QuestProgress {
        self.character.holdings.belongings().quests.get(&quest).cloned().unwrap_or_default()
    }

    pub fn meets(&self, quest: i32, condition: &Condition) -> bool {
        self.character.meets(self.survey.content, self.now_ms(), condition, &self.progress(quest))
    }

    /// Returns the index, the kind and the tile of each living NPC on the bot's map.
    pub fn living(&self) -> Vec<(i32, i32, Coords)> {
        let driver = lock(&self.harness.pretend.driver);
        driver.map(self.spot().map).map(|map| map.living_npcs().collect()).unwrap_or_default()
    }

    /// Returns what the status bar has last shown, as the end of a sentence.
    pub fn last_notice(&self) -> String {
        let notice = self.bot.last_notice(self.notice_mark);
        notice.map(|notice| format!(", and the player is told {notice:?}")).unwrap_or_default()
    }

    /// Does something several times, unless the quest moves on first.
    pub fn repeat(&mut self, times: i32, mut deed: impl FnMut(&mut Self) -> Tried) -> Tried {
        for _ in 0..times {
            if self.has_moved() {
                break;
            }
            deed(self)?;
        }
        Ok(())
    }

    /// Tries choices until one works. If there is none to try, the error is `none`.
    pub fn try_each<C, T>(
        &mut self,
        choices: impl IntoIterator<Item = C>,
        none: &str,
        mut attempt: impl FnMut(&mut Self, C) -> Tried<T>,
    ) -> Tried<T> {
        let mut reasons = Vec::new();
        for choice in choices {
            // A choice may fail without acting, and a search must end all the same.
            self.spend_a_step()?;
            match attempt(self, choice) {
                Err(why) if !self.is_spent() => {
                    reasons.extend(Some(why).filter(|it| !reasons.contains(it)))
                }
                done => return done,
            }
        }
        if reasons.len() > MAX_REASONS {
            let more = reasons.split_off(MAX_REASONS).len();
            reasons.push(format!("and {more} more"));
        }
        Err(if reasons.is_empty() { none.into() } else { reasons.join("; ") })
    }

    /// Notes that the bot was given something. An amount of 0 is not shown.
    pub fn note_help(&mut self, what: String, amount: i32) {
        match self.help.iter_mut().find(|(known, _)| *known == what) {
            Some((_, total)) => *total = total.saturating_add(amount),
            None => self.help.push((what, amount)),
        }
    }

    pub fn help(&self) -> Vec<String> {
        let words = |(what, amount): &(String, i32)| match amount {
            0 => what.clone(),
            _ => format!("{amount} {what}"),
        };
        self.help.iter().map(words).collect()
    }
}

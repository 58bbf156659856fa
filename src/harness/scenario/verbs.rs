//! The bot's verbs, as scenarios write them. A test demands a row for each method of [`Bot`].

use std::sync::Arc;
use std::time::Duration;

use eolib::protocol::net::client::StatId;
use eolib::protocol::{Direction, Emote};
use futures_util::future::LocalBoxFuture;

use super::answers::Answer;
use super::line::Form;
use crate::bot::{self, Bot};

/// A verb with its arguments. It gives the answer in words, or the reason why it failed.
pub(super) type Call =
    Box<dyn for<'a> Fn(&'a mut Bot) -> LocalBoxFuture<'a, Result<String, String>> + Send + Sync>;

/// Turns a value that was read from a line into what a verb takes.
trait Argument<'a> {
    type Passed;
    fn pass(&'a self) -> Self::Passed;
}

impl<'a> Argument<'a> for String {
    type Passed = &'a str;

    fn pass(&'a self) -> &'a str {
        self
    }
}

macro_rules! passed_by_value {
    ($($type:ty),*) => {$(
        impl Argument<'_> for $type {
            type Passed = Self;

            fn pass(&self) -> Self {
                *self
            }
        }
    )*};
}
passed_by_value!(i32, bool, Duration, Direction, Emote, StatId);

/// Returns the cause of a bot's error, without the packet that was refused.
pub(super) fn cause_of(error: &bot::Error) -> String {
    let message = error.to_string();
    match message.split_once(" was refused: ") {
        Some((_, cause)) => format!("it was refused: {cause}"),
        None => message,
    }
}

fn in_words(bot: &Bot, outcome: bot::Result<impl Answer>) -> Result<String, String> {
    match outcome {
        Ok(answer) if answer.is_a_refusal() => Err("it was refused".into()),
        Ok(answer) => Ok(bot.client().look(|view| answer.in_words(view))),
        Err(error) => Err(cause_of(&error)),
    }
}

/// Makes the table. A row is a method of [`Bot`], its arguments and its meaning. An argument is
/// read by the method of `Line` that has its name, or else by the one after its colon. `at_once`
/// marks a method that is not async.
macro_rules! verbs {
    ($($name:ident($($argument:ident $(: $kind:ident)?),*) $($at_once:ident)? => $meaning:literal;)*) => {
        pastey::paste! {
            #[allow(unused_variables, reason = "some verbs take no argument")]
            pub(super) const VERBS: &[Form<Call>] = &[$(Form::anywhere(
                concat!(stringify!($name) $(, " ", stringify!([<$argument:upper>]))*),
                $meaning,
                |line| {
                    let values = Arc::new(($(verbs!(@read line $argument $($kind)?)?,)*));
                    let call: Call = Box::new(move |bot| {
                        let values = values.clone();
                        Box::pin(async move {
                            let ($($argument,)*) = &*values;
                            let outcome = verbs!(
                                @call bot.$name($(verbs!(@pass $argument $($kind)?)),*) $(, $at_once)?
                            );
                            in_words(bot, outcome)
                        })
                    });
                    Ok(call)
                },
            ),)*];
        }
    };
    (@read $line:ident $argument:ident) => { $line.$argument() };
    (@read $line:ident $argument:ident $kind:ident) => { $line.$kind() };
    (@pass $value:ident texts) => { &Vec::from_iter($value.iter().map(String::as_str)) };
    (@pass $value:ident $($kind:ident)?) => { $value.pass() };
    (@call $call:expr) => { $call.await };
    (@call $call:expr, at_once) => {{ $call; bot::Result::Ok(()) }};
}

verbs! {
    walk_to(x, y) => "Walks to a tile of the map. If that is a warp, it ends on the other side.";
    step(direction) => "Takes one step, and fails if the server refuses it.";
    face(direction) => "Turns on the spot.";
    sit() => "Sits on the floor.";
    sit_on_chair(x, y) => "Walks to a chair and sits on it.";
    stand() => "Stands up.";
    open_door(x, y) => "Walks to a door and opens it.";
    read_sign(x, y) => "Reads a sign. The result is `TITLE: TEXT`.";
    attack(npc) => "Fights the nearest such NPC until it is dead. It fails if the player dies first.";
    attack_player(player) => "Strikes one blow. The result is the damage.";
    swing(direction) => "Swings once, whatever is there.";
    cast(spell) => "Casts a spell on the player, or on their party.";
    cast_on(spell, target) => "Casts a spell on a player, or on the nearest such NPC.";
    play(time) => "Roams, fights weak NPCs and loots, unaided.";
    pick_up(item) => "Picks up the nearest stack, the player's own loot first. The result is the amount.";
    drop_item(item, amount) => "Drops items. The result is the amount.";
    junk(item, amount) => "Destroys items. The result is the amount.";
    use_item(item) => "Uses an item, such as a potion or a scroll.";
    equip(item) => "Puts an item on, in place of another if need be.";
    unequip(item) => "Takes an item off.";
    train(stat) => "Spends a stat point on `str`, `int`, `wis`, `agi`, `con` or `cha`.";
    train_spell(spell) => "Spends a skill point.";
    browse(npc) => "Opens a shop. The result is its name, then `ITEM buy N sell N` and `craft ITEM` for its rows.";
    buy(npc, item, amount) => "Buys items. The result is the amount.";
    sell(npc, item, amount) => "Sells items. The result is the amount.";
    craft(npc, item) => "Has a shop craft an item.";
    balance(npc) => "Asks a banker. The result is the gold in the bank.";
    deposit(npc, gold: number) => "Pays gold into the bank. The result is the new balance.";
    withdraw(npc, gold: number) => "Takes gold out of the bank. The result is the new balance.";
    upgrade_locker(npc) => "Buys more locker slots from a banker.";
    learn(npc, spell) => "Learns a spell from a trainer.";
    forget(npc, spell) => "Has a trainer remove a spell.";
    reset(npc) => "Has a trainer refund all points and clear all spells.";
    open_locker() => "Opens the nearest locker. The result lists each `ITEM AMOUNT`.";
    put_in_locker(item, amount) => "Puts items in the nearest locker. The result is the amount.";
    take_from_locker(item) => "Takes an item out of the nearest locker. The result is the amount.";
    open_chest() => "Opens the nearest chest. The result lists each `ITEM AMOUNT`.";
    put_in_chest(item, amount) => "Puts items in the nearest chest. The result is the amount.";
    take_from_chest(item) => "Takes an item out of the nearest chest. The result is the amount.";
    talk_to(npc) => "Talks to a quest NPC. The result is the dialog, with its links.";
    talk_about(npc, quest) => "Talks to a quest NPC about one of its quests. The result is the dialog.";
    choose(words: message) => "Clicks the link that has these words. The result is the next dialog.";
    press_ok() => "Presses OK in the dialog. The result is the next dialog.";
    quests() => "Opens the quest book. The result lists each `QUEST: GOAL DONE/WANTED`.";
    finished_quests() => "Opens the quest book's history. The result lists the quests.";
    say(text: message) => "Speaks in local chat.";
    whisper(player, text: message) => "Whispers to a player on any map.";
    say_to_party(text: message) => "Speaks in party chat.";
    say_to_guild(text: message) => "Speaks in guild chat.";
    say_to_all(text: message) => "Speaks in global chat.";
    emote(emote) => "Shows an emote, such as `happy` or `hearts`.";
    allow_whispers(yes_or_no) => "Allows or blocks whispers.";
    listen_to_global(yes_or_no) => "Opens or closes global chat.";
    command(text: message) => "Gives an admin's command, without its `$`. The result is the answer.";
    who_is_online() => "Asks for the online list. The result lists the names.";
    find(player) => "Looks for a player. The result is `here`, `elsewhere` or `offline`.";
    paperdoll(player) => "Looks at a player in view. The result lists what they wear.";
    read_book(player) => "Reads a player's book. The result has `name`, `home`, `title`, `partner`, `guild` and `rank`, each with its text, and the finished quests.";
    invite(player) => "Invites a player to a party.";
    ask_to_join(player) => "Asks to join a player's party.";
    accept_party() => "Accepts the latest invitation or request.";
    leave_party() => "Leaves the party.";
    kick_from_party(player) => "Removes a member from the party.";
    ask_to_trade(player) => "Asks a player to trade.";
    accept_trade() => "Accepts the latest request to trade.";
    offer(item, amount) => "Adds items to the offer.";
    retract(item) => "Takes an item out of the offer.";
    agree(yes_or_no) => "Agrees to the trade, or withdraws the agreement.";
    cancel_trade() => "Cancels the trade.";
    open_guild_window(npc) => "Opens a guild master's window.";
    propose_guild(npc, tag: text, name: message) => "Asks those on the map to found a guild.";
    second_guild() => "Agrees to be a founder.";
    found_guild(npc, description: message) => "Pays for the proposed guild.";
    apply_to_guild(npc, tag: text, player) => "Asks a recruiter to be let in.";
    recruit() => "Admits the oldest applicant.";
    give_rank(npc, player, rank: number) => "Sets a member's rank.";
    kick_from_guild(npc, player) => "Removes a member.";
    leave_guild(npc) => "Leaves the guild.";
    disband_guild(npc) => "Disbands the guild.";
    deposit_in_guild(npc, gold: number) => "Pays gold into the guild's bank.";
    look_up_guild(npc, guild: message) => "Reads a guild's page. The result is its name, tag, description and wealth.";
    guild_members(npc, guild: message) => "Asks who is in a guild. The result lists each `NAME RANK`.";
    become_citizen(npc, answers: texts) => "Answers an innkeeper's questions, with one word or quotation for each.";
    give_up_citizenship(npc) => "Gives up a home.";
    sleep_at(npc) => "Sleeps at an inn. The result is the price.";
    get_haircut(npc, style: number, color: number) => "Buys a haircut.";
    play_track(track: number) => "Pays the nearest jukebox for a track.";
    play_note(note: number) => "Plays a note on an instrument.";
    get_engaged(npc, player) => "Buys a lawyer's approval to marry.";
    propose(npc, player) => "Asks a priest for a wedding.";
    accept_proposal() => "Accepts a proposal.";
    say_i_do() => "Waits for the priest's question, and answers it.";
    divorce(npc, player) => "Has a lawyer end a marriage.";
    read_board(board: number) => "Opens a board. The result lists the subjects.";
    post(board: number, subject: text, body: message) => "Adds a post.";
    read_post(board: number, subject: message) => "Reads a post. The result is its body.";
    remove_post(board: number, subject: message) => "Removes a post.";
    create_account(account: text, password: text) => "Registers an account, after `connect`.";
    log_in(account: text, password: text) => "Logs in. The result lists the characters.";
    create_character(name: text) => "Creates a character.";
    delete_character(name: text) => "Deletes a character.";
    enter(name: text) => "Enters the game as a character.";
    wait(time) => "Lets time pass for this player.";
    set_patience(time) at_once => "Sets how long this player's verbs wait for the server or for an NPC.";
    hold_warps(yes_or_no) at_once => "Leaves warps unanswered, so that the dead stay in Nirvana.";
    freeze(yes_or_no) at_once => "Stops reading from the server, like a client that has hung.";
}

//! The commands that admins type after `$`, and the `[commands]` table of who may use each.

use std::collections::BTreeMap;

use super::document::Table;
use super::report::{Report, hint};

/// The protocol's highest admin level. 0 is a player.
pub(crate) const MAX_ADMIN: i32 = 5;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Command {
    pub verb: Verb,
    /// The lowest admin level that may use the command, unless the world sets another.
    level: i32,
    /// The command's own name and then its aliases, with spaces between.
    names: &'static str,
    pub arguments: &'static str,
    pub purpose: &'static str,
}

macro_rules! commands {
    ($($verb:ident $level:literal $names:literal $arguments:literal $purpose:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Verb { $($verb,)* }

        pub(crate) const COMMANDS: &[Command] = &[$(Command {
            verb: Verb::$verb, level: $level, names: $names, arguments: $arguments, purpose: $purpose,
        },)*];
    };
}

commands! {
    Help 1 "help" "[COMMAND]" "list the commands that you may use, or explain one",
    Warp 3 "warp w" "MAP [X Y]" "go to a map; its level also lets #nowall pass walls",
    WarpMeTo 3 "warpmeto wmt" "NAME" "go to a player",
    WarpToMe 3 "warptome wtm" "NAME" "bring a player to you",
    Hide 3 "hide x" "" "vanish, or appear again",
    Show 3 "show" "" "appear again",
    Evacuate 4 "evacuate e" "[SECONDS]" "send this map's players away after a countdown, or call that off",
    Kick 2 "kick k" "NAME" "disconnect a player",
    QuietKick 4 "skick sk" "NAME" "kick, unannounced",
    Ban 3 "ban b" "NAME [TIME] [address] [machine] [REASON]" "ban a character's account, for a time such as 2d, or forever; account-only spares its address and machine",
    QuietBan 4 "sban sb" "NAME [TIME] [address] [machine] [REASON]" "ban, unannounced",
    Unban 3 "unban" "NAME or NUMBER" "lift the bans of a character's account, or one ban",
    Bans 2 "bans" "" "list the newest bans",
    Jail 2 "jail j" "NAME" "send a player to jail",
    QuietJail 4 "sjail sj" "NAME" "jail, unannounced",
    Free 2 "free unjail u" "NAME" "let a player out of jail",
    Mute 2 "mute m" "NAME [TIME]" "stop a player from talking and posting",
    QuietMute 4 "smute sm" "NAME [TIME]" "mute, unannounced",
    Unmute 2 "unmute" "NAME" "end a mute",
    Freeze 2 "freeze" "NAME" "stop a player from moving and acting",
    Unfreeze 2 "unfreeze" "NAME" "end a freeze",
    Announce 3 "announce" "TEXT" "speak to everybody, as a line that starts with @ does",
    Global 3 "global g" "" "lock or unlock global chat",
    Player 1 "player info p" "NAME" "show a player's stats and place",
    Inventory 1 "inventory i" "NAME" "show what a player carries and has banked",
    Paperdoll 1 "paperdoll" "NAME" "show what a player wears",
    Book 1 "book" "NAME" "show a player's quests",
    Board 2 "board" "[NUMBER]" "open any board, or the one of reports; its level may also take down any post",
    Uptime 1 "uptime" "" "show how long the server has run",
    FindItem 1 "item" "WORDS" "find items by part of a name",
    FindNpc 1 "npc" "WORDS" "find NPCs by part of a name",
    Odds 1 "odds" "NPC" "show an NPC's true drop odds",
    WhoDrops 1 "whodrops" "ITEM" "show which NPCs drop an item",
    SpawnItem 4 "spawnitem sitem si" "ITEM [AMOUNT]" "make an item",
    DropItem 4 "dropitem ditem di" "ITEM [AMOUNT]" "make an item on the ground",
    SpawnNpc 4 "spawnnpc snpc sn" "NPC [AMOUNT]" "make NPCs, which do not respawn",
    RemoveNpcs 4 "dnpc" "" "remove the NPCs that were made on this map",
    Learn 4 "learn" "SPELL [LEVEL]" "learn a spell",
    QuestState 4 "qstate" "QUEST STATE" "put one of your quests into a state",
    Set 4 "set" "PROPERTY NAME VALUE" "change a character",
    Strip 4 "strip" "NAME" "move all that a player wears to their inventory",
    Dress 3 "dress" "NAME ITEM" "make a player look as if they wore an item",
    Undress 3 "undress" "NAME" "undo dress",
    Duty 3 "duty" "" "pass for an ordinary player, or stop",
    Quake 3 "quake q" "[STRENGTH]" "shake this map",
    Arena 2 "arena" "" "start this map's arena now",
    Reload 5 "reload remap rehash repub request" "" "load the world's files again",
    Save 4 "save" "" "save where everybody stands; all else is saved as it happens",
    Password 5 "password" "NAME PASSWORD" "give a character's account a new password",
    Shutdown 5 "shutdown" "[SECONDS or cancel]" "stop the server after a countdown",
}

impl Command {
    /// Finds a command by any of its names. The error suggests a similar name.
    pub fn called(word: &str) -> Result<&'static Self, String> {
        let is_called =
            |command: &&Self| command.names().any(|name| name.eq_ignore_ascii_case(word));
        COMMANDS.iter().find(is_called).ok_or_else(|| {
            let long_names = COMMANDS.iter().flat_map(Self::names).filter(|name| name.len() > 2);
            format!("there is no command {word:?}{}", hint(word, long_names))
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }

    pub fn name(&self) -> &'static str {
        self.names().next().unwrap_or_default()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Levels(BTreeMap<Verb, i32>);

impl Levels {
    pub(super) fn read(table: Table<'_>, report: &mut Report) -> Self {
        let mut levels = BTreeMap::new();
        for node in table.into_entries() {
            let command = report.ok(&node, Command::called(node.key));
            // A level is never 0, since a player's line that starts with `$` is chat. Level 6 turns
            // a command off.
            if let Some((command, level)) = command.zip(node.integer(report, 1..=MAX_ADMIN + 1))
                && levels.insert(command.verb, level).is_some()
            {
                let message = format!(
                    "{} is another name for {}, whose level is already given",
                    node.key,
                    command.name()
                );
                report.error(node, message);
            }
        }
        Self(levels)
    }

    pub fn allow(&self, verb: Verb, admin: i32) -> bool {
        COMMANDS.iter().any(|command| command.verb == verb && self.of(command) <= admin)
    }

    pub fn of(&self, command: &Command) -> i32 {
        self.0.get(&command.verb).copied().unwrap_or(command.level)
    }
}

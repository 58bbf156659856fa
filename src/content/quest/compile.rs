//! Compiles one script into a [`Quest`], and finds every fault that the script alone reveals.

use std::collections::{BTreeMap, BTreeSet};

use super::lex::shortened;
use super::parse::{Block, Call, Entry, parse};
use super::readers::{Readers, RuleSet};
use super::script::{Action, BEGIN, Ignored, PLAYER_NAME, Quest, Rule, Speech, State, Step};
use super::words::{self, CallError};
use super::{Fault, MAX_DESCRIPTION_CHARS, MAX_TEXT_CHARS};
use crate::content::report::Hints;
use crate::protocol::text;

const MAX_SCRIPT_BYTES: usize = 512 * 1024;
const MAX_STATES: usize = 1000;
const MAX_STATE_ENTRIES: usize = 200;
const _: () = assert!(MAX_STATE_ENTRIES <= RuleSet::CAPACITY);
const MAX_NAME_CHARS: usize = 64;
const RESET: &str = "reset";

/// The limit on all that one NPC says in one state. It leaves room in a packet for the list of
/// quests.
const MAX_DIALOG_BYTES: usize = 32_000;

/// At most this many faults of one script are reported.
const MAX_FAULTS: usize = 50;

#[derive(Default)]
pub(super) struct Findings {
    /// The problems that disable the quest.
    pub faults: Vec<Fault>,
    pub remarks: Vec<Fault>,
    /// Whether the script itself says `disabled`, so that its faults are only warnings.
    pub is_marked_disabled: bool,
    /// The unknown words that have been reported, since one mention of each is enough.
    unknown_words: BTreeSet<String>,
    hints: Hints,
}

pub(super) fn compile(id: i32, script: &str) -> (Quest, Findings) {
    compile_with(id, script, Hints::default())
}

/// Compiles one of several scripts, which share the limit on suggestions.
pub(super) fn compile_with(id: i32, script: &str, hints: Hints) -> (Quest, Findings) {
    let mut findings = Findings { hints, ..Findings::default() };
    let mut quest = Quest { id, ..Quest::default() };
    match script.len() > MAX_SCRIPT_BYTES {
        true => {
            findings.faults.push((1, format!("it is over {} KiB", MAX_SCRIPT_BYTES >> 10)));
            findings.is_marked_disabled = is_marked_disabled(script);
        }
        false => findings.read(script, &mut quest),
    }
    // Keep only a line's first fault and its unknown words, since its other faults tend to follow
    // from the first.
    let is_unknown = |fault: &Fault| fault.1.starts_with("unknown");
    findings.faults.sort_by_key(|(line, _)| *line);
    findings.faults.dedup_by(|later, first| later.0 == first.0 && !is_unknown(later));
    findings.faults.truncate(MAX_FAULTS);
    quest.is_disabled = findings.is_marked_disabled || !findings.faults.is_empty();
    (quest, findings)
}

/// Returns the name of a quest whose script gives none.
pub(super) fn plain_name(id: i32) -> String {
    format!("Quest {id}")
}

/// Whether a script says `disabled`. Text beyond the size limit for scripts is not read.
pub(super) fn is_marked_disabled(script: &str) -> bool {
    let (start, _) = script.split_at(script.floor_char_boundary(MAX_SCRIPT_BYTES));
    parse(start, &mut Vec::new()).disabled
}

impl Findings {
    fn read(&mut self, script: &str, quest: &mut Quest) {
        let mut outline = parse(script, &mut self.faults);
        let is_whole = self.faults.is_empty();
        self.remarks = outline.remarks;
        let (name, line) = outline.name.unwrap_or((plain_name(quest.id), 1));
        quest.name = self.shown(&name, MAX_NAME_CHARS, line);
        quest.is_hidden = outline.hidden;
        quest.is_hidden_once_finished = outline.hidden || outline.hidden_end;
        self.is_marked_disabled = outline.disabled;
        if let Some(extra) = outline.blocks.get(MAX_STATES) {
            self.faults.push((extra.line, format!("a script has at most {MAX_STATES} states")));
            outline.blocks.truncate(MAX_STATES);
        } else if is_whole && outline.blocks.is_empty() {
            self.faults.push((1, "there is no state to start at; add state Begin { … }".into()));
        }
        for block in outline.blocks {
            let state = self.state(quest.id, block);
            if quest.positions.insert(state.name.clone(), quest.states.len()).is_some() {
                let name = shortened(&state.name);
                self.faults.push((state.line.0, format!("there is already a state {name:?}")));
            }
            quest.states.push(state);
        }
        let actions = quest.states.iter().flat_map(State::actions);
        quest.destinations = BTreeSet::from_iter(actions.filter_map(|(action, _)| match action {
            Action::Warp(to, _) => Some(to.map),
            _ => None,
        }));
        // After a syntax error, a state that seems to be missing may just not have been parsed.
        if is_whole {
            self.read_gotos_as_resets(quest);
            self.require_states(quest);
            self.check_start(quest);
        }
    }

    /// Reports a state that looks like a misspelt `Begin`. That is a fault if the quest would start
    /// in another state and never reach this one.
    fn check_start(&mut self, quest: &Quest) {
        let is_misspelt = |it: &&State| strsim::damerau_levenshtein(&it.name, BEGIN) == 1;
        let meant = quest.states.iter().find(is_misspelt).filter(|_| quest.state(BEGIN).is_none());
        let Some(State { name, line, .. }) = meant else { return };
        let found = (line.0, format!("there is no state Begin; is {name:?} meant to be it?"));
        let mut actions = quest.states.iter().flat_map(State::actions);
        if quest.start().is_some_and(|start| start.name == *name) {
            self.remarks.push(found);
        } else if !actions.any(|(it, _)| matches!(it, Action::Goto(to) if to == name)) {
            self.faults.push(found);
        }
    }

    /// Reads `goto Reset` as `Reset()`, unless the script has that state or a misspelling of it.
    fn read_gotos_as_resets(&mut self, quest: &mut Quest) {
        if quest.states.iter().any(|it| strsim::damerau_levenshtein(&it.name, RESET) <= 1) {
            return;
        }
        for rule in quest.states.iter_mut().flat_map(|state| &mut state.rules) {
            if matches!(&rule.action, Action::Goto(name) if name == RESET) {
                rule.action = Action::Reset;
                let remark = "there is no state Reset, so this is read as Reset()";
                self.remarks.push((rule.line.0, remark.into()));
            }
        }
    }

    fn require_states(&mut self, quest: &Quest) {
        let missing = quest.states.iter().flat_map(State::actions).filter_map(|it| match it {
            (Action::Goto(name), line) if quest.state(name).is_none() => Some((name, line.0)),
            _ => None,
        });
        for (name, line) in missing.take(MAX_FAULTS) {
            let name = shortened(name);
            let hint = match name.as_str() {
                "end" => "; write End() to finish the quest".into(),
                RESET => "; write Reset() to start it over".into(),
                _ => self
                    .hints
                    .suggestion(&name, quest.positions.keys().map(String::as_str))
                    .unwrap_or("; add it, or name another".into()),
            };
            self.faults.push((line, format!("there is no state {name:?}{hint}")));
        }
    }

    fn state(&mut self, quest: i32, block: Block) -> State {
        let Block { name, line, description, entries } = block;
        let mut state =
            State { name: name.to_lowercase(), line: Ignored(line), ..State::default() };
        if let Some((description, line)) = description {
            state.description = self.shown(&description, MAX_DESCRIPTION_CHARS, line);
        }
        if name.chars().count() > MAX_NAME_CHARS {
            self.faults
                .push((line, format!("a state's name has at most {MAX_NAME_CHARS} letters")));
            state.name = state.name.chars().take(MAX_NAME_CHARS).collect();
        }
        if entries.len() > MAX_STATE_ENTRIES {
            let message = format!("a state has at most {MAX_STATE_ENTRIES} actions and rules");
            self.faults.push((line, message));
        }
        let mut uses = BTreeMap::<String, usize>::new();
        for entry in entries {
            match entry {
                Entry::Step { condition, is_alternative, action } => {
                    let line = Ignored(action.line);
                    let condition = condition.map(|call| self.word(&call, words::condition));
                    // The step is kept even if its condition is faulty, so that where it leads is
                    // known.
                    let condition = condition.flatten();
                    let step = |action| Step { condition, is_alternative, action, line };
                    state.steps.extend(self.action(quest, &action).map(step));
                }
                Entry::Rule { condition: call, action, is_goal } => {
                    let condition = self.word(&call, words::condition);
                    let Some((action, condition)) = self.action(quest, &action).zip(condition)
                    else {
                        continue;
                    };
                    let written =
                        format!("{}({})", call.name, call.arguments.join(",")).to_lowercase();
                    let nth = uses.entry(written.clone()).and_modify(|nth| *nth += 1).or_insert(1);
                    let key = format!("{written} {nth}");
                    state.goal = is_goal.then_some(state.rules.len()).or(state.goal);
                    let names_a_change =
                        written.starts_with("equipped") || written.starts_with("unequipped");
                    let line = Ignored(call.line);
                    state.rules.push(Rule { condition, action, key, names_a_change, line });
                }
            }
        }
        self.measure_dialogs(&state);
        state.readers = Readers::among(&state.rules);
        state
    }

    fn word<T>(&mut self, call: &Call, read: fn(&Call) -> Result<T, CallError>) -> Option<T> {
        let message = match read(call) {
            Ok(word) => return Some(word),
            Err(CallError::Arguments(message)) => message,
            Err(CallError::Unknown(message)) => {
                self.unknown_words.insert(call.name.to_lowercase()).then_some(message)?
            }
        };
        self.faults.push((call.line, message));
        None
    }

    fn action(&mut self, own: i32, call: &Call) -> Option<Action> {
        Some(match self.word(call, words::action)? {
            Action::SetQuestState { quest, state } if quest == own => Action::Goto(state),
            Action::ResetQuest(quest) if quest == own => Action::Reset,
            Action::Say { npc, speech, text } => {
                Action::Say { npc, speech, text: self.shown(&text, MAX_TEXT_CHARS, call.line) }
            }
            Action::Hint(text) => Action::Hint(self.shown(&text, MAX_TEXT_CHARS, call.line)),
            Action::MessageBox { title, text } => Action::MessageBox {
                title: self.shown(&title, MAX_NAME_CHARS, call.line),
                text: self.shown(&text, MAX_TEXT_CHARS, call.line),
            },
            Action::Whisper { sender, text } => Action::Whisper {
                sender: self.shown(sender.trim(), MAX_NAME_CHARS, call.line),
                text: self.shown(&text, MAX_TEXT_CHARS, call.line),
            },
            action => action,
        })
    }

    /// Returns text as clients can show it.
    fn shown(&mut self, words: &str, most_chars: usize, line: usize) -> String {
        if let Some(c) = words.chars().find(|c| !c.is_control() && !text::is_sendable(*c)) {
            let message =
                format!("clients cannot show {c:?}, so it is replaced; keep to Windows-1252");
            self.remarks.push((line, message));
        }
        if words.chars().count() > most_chars {
            self.remarks.push((line, format!("this text is cut to {most_chars} characters")));
        }
        text::clean(words, most_chars)
    }

    fn measure_dialogs(&mut self, state: &State) {
        let mut sizes = BTreeMap::<(i32, bool), usize>::new();
        for step in &state.steps {
            let Action::Say { npc, speech, text } = &step.action else { continue };
            let size = sizes.entry((*npc, *speech == Speech::Chat)).or_default();
            // The player's name is not known yet, so assume that the text grows to its limit.
            let chars =
                if text.contains(PLAYER_NAME) { MAX_TEXT_CHARS } else { text.chars().count() };
            // Each line also takes a type, a link's id and a separator.
            *size += chars + 5;
            if *size > MAX_DIALOG_BYTES {
                let message = format!(
                    "NPC {npc} says over {MAX_DIALOG_BYTES} characters in one state; split it in two"
                );
                return self.faults.push((step.line.0, message));
            }
        }
    }
}

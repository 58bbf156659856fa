//! A script's states and the moves between them, which can be had even if it has faults.

use serde::Serialize;

use super::Fault;
use super::compile::compile;
use super::script::{Action, END, State};

/// A word's spelling is sought this far into its line, since a whole script may be one line.
const MAX_WORDS: usize = 100;
const MAX_CONDITION_BYTES: usize = 100;

/// What a script shows with no world around it.
pub(crate) struct Graph {
    pub name: String,
    pub states: Vec<QuestState>,
    /// The faults that keep the quest from running, unless it says `disabled` itself.
    pub faults: Vec<Fault>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct QuestState {
    /// The name, as the script spells it.
    name: String,
    description: String,
    line: usize,
    is_start: bool,
    moves: Vec<QuestMove>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct QuestMove {
    /// The condition, or `else`, or nothing if the move is always made.
    when: String,
    #[cfg_attr(test, ts(type = r#""goto" | "end" | "reset" | "reset_daily""#))]
    kind: &'static str,
    /// The position of the state that it leads to, if the script has that.
    to: Option<usize>,
    line: usize,
}

/// Returns a line up to the end of its condition, if it starts with `if` or `elseif`.
fn condition_on(line: &str) -> Option<&str> {
    let start = line.trim_start();
    let start = start.get(..start.floor_char_boundary(MAX_CONDITION_BYTES))?;
    let (word, _) = start.split_once(char::is_whitespace)?;
    let is_a_condition = ["if", "elseif"].iter().any(|it| word.eq_ignore_ascii_case(it));
    start.get(..=start.find(')')?).filter(|_| is_a_condition)
}

impl Graph {
    pub fn of(id: i32, script: &str) -> Self {
        let (quest, findings) = compile(id, script);
        let lines = Vec::from_iter(script.lines());
        let line_at = |line: usize| lines.get(line.wrapping_sub(1)).copied().unwrap_or_default();
        // The compiler keeps words in lower case.
        let spelt = |word: &str, line: usize| {
            let text = line_at(line);
            let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_').take(MAX_WORDS);
            words.find(|it| it.eq_ignore_ascii_case(word)).unwrap_or(word).to_owned()
        };
        let moves = |state: &State| {
            let steps =
                state.steps.iter().map(|step| match (&step.condition, step.is_alternative) {
                    (Some(_), _) => condition_on(line_at(step.line.0)).unwrap_or("if").into(),
                    (None, true) => "else".into(),
                    (None, false) => String::new(),
                });
            let rules = state.rules.iter().map(|rule| {
                let (call, _) = rule.key.rsplit_once(' ').unwrap_or_default();
                let (word, arguments) = call.split_once('(').unwrap_or_default();
                format!("{}({}", spelt(word, rule.line.0), arguments.replace(',', ", "))
            });
            let moves =
                state.actions().zip(steps.chain(rules)).filter_map(|((action, line), when)| {
                    let (kind, to) = match action {
                        Action::Goto(name) => ("goto", quest.position_of(name)),
                        Action::End => {
                            ("end", quest.position_of(END).filter(|_| state.name != END))
                        }
                        Action::Reset => ("reset", None),
                        Action::ResetDaily => ("reset_daily", None),
                        _ => return None,
                    };
                    Some(QuestMove { when, kind, to, line: line.0 })
                });
            moves.collect()
        };
        let states = quest.states.iter().map(|state| QuestState {
            name: spelt(&state.name, state.line.0),
            description: state.description.clone(),
            line: state.line.0,
            is_start: quest.start().is_some_and(|start| std::ptr::eq(start, state)),
            moves: moves(state),
        });
        let faults = if findings.is_marked_disabled { Vec::new() } else { findings.faults };
        Self { name: quest.name.clone(), states: states.collect(), faults }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_move_has_its_condition_and_a_script_with_faults_still_has_a_graph() {
        let script = "state Start {\n  if DoneDaily(3) goto End\n  else goto Lost\n  \
            rule KilledNpcs(4,5) Reset()\n}\nstate End { action End() }";
        let Graph { states, faults, .. } = Graph::of(1, script);
        let moves = states.iter().flat_map(|state| &state.moves);
        assert_eq!(
            Vec::from_iter(moves.map(|it| (it.when.as_str(), it.kind, it.to))),
            [
                ("if DoneDaily(3)", "goto", Some(1)),
                ("else", "goto", None),
                ("KilledNpcs(4, 5)", "reset", None),
                ("", "end", None),
            ]
        );
        assert_eq!((states[0].is_start, states[1].is_start, faults.len()), (true, false, 1));
    }
}

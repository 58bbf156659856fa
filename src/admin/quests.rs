//! Listing, showing, trying and saving quests' scripts.

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};

use super::entries::in_trial;
use super::failure::{Level, MAX_PROBLEMS, Reply};
use super::who::Who;
use super::world::Outcome;
use super::{Admin, State, in_background};
use crate::World;
use crate::content::quest::{Graph, QuestState};
use crate::content::report::Problem;
use crate::editor::scripts::{self, Script, clash_lines, tidy};
use crate::editor::{self, Draft, Refusal};
use crate::protocol::MAX_SHORT;

fn find(world: &World, id: i32) -> Result<Script, Refusal> {
    Script::of(world, id).ok_or_else(|| Refusal::Missing(format!("there is no quest {id}")))
}

fn check_id(id: i32) -> Result<i32, Refusal> {
    let refusal = || Refusal::Impossible(format!("a quest's id is from 0 to {MAX_SHORT}"));
    (0..=MAX_SHORT).contains(&id).then_some(id).ok_or_else(refusal)
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct QuestRow {
    id: i32,
    name: String,
    /// Whether a fault, or the word `disabled`, keeps the quest from running.
    off: bool,
    states: usize,
}

pub(super) async fn list(admin: State) -> Json<Vec<QuestRow>> {
    let content = admin.server.world().content;
    let rows = content.quests.iter().map(|quest| QuestRow {
        id: quest.id,
        name: quest.name.clone(),
        off: quest.is_disabled,
        states: quest.states.len(),
    });
    Json(rows.collect())
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ScriptProblem {
    level: Level,
    /// The line of the script, or null if the problem is elsewhere.
    line: Option<usize>,
    message: String,
}

/// What the server makes of a script.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct ScriptReading {
    name: String,
    states: Vec<QuestState>,
    problems: Vec<ScriptProblem>,
}

impl ScriptReading {
    /// Reads a script alone. If that finds no fault, `in_the_world` gives its problems.
    fn of(
        id: i32,
        text: &str,
        in_the_world: impl FnOnce() -> Result<Vec<ScriptProblem>, Refusal>,
    ) -> Result<Self, Refusal> {
        let Graph { name, states, faults } = Graph::of(id, text);
        let advice = "both of you changed these lines; keep what you want, and delete the marks";
        let clashes = Vec::from_iter(clash_lines(text).map(|line| (line, advice.to_owned())));
        let errors = if clashes.is_empty() { faults } else { clashes };
        let error =
            |(line, message)| ScriptProblem { level: Level::Error, line: Some(line), message };
        let mut problems = Vec::from_iter(errors.into_iter().map(error));
        if problems.is_empty() {
            problems = in_the_world()?;
        }
        problems.truncate(MAX_PROBLEMS);
        Ok(Self { name, states, problems })
    }
}

/// Lists every error, and the warnings that are in a script.
fn problems<'a>(
    world: &World,
    (id, script, text): (i32, &Script, &str),
    found: impl Iterator<Item = (&'a Problem, bool)>,
) -> Vec<ScriptProblem> {
    let first = world.content.quests.place(id, 1).line.unwrap_or(1);
    let (file, last) = (editor::shown(world, &script.file), text.lines().count().max(1));
    let prefix = format!("quest {id}: ");
    let rows = found.filter_map(|(problem, is_error)| {
        let line = problem.place.line.filter(|_| problem.place.file == file);
        let line =
            line.and_then(|line| Some(line.checked_sub(first)? + 1)).filter(|it| *it <= last);
        let message = match line {
            Some(_) => problem.message.strip_prefix(&prefix).unwrap_or(&problem.message).into(),
            None => is_error.then(|| problem.to_string())?,
        };
        let level = if is_error { Level::Error } else { Level::Warning };
        Some(ScriptProblem { level, line, message })
    });
    rows.collect()
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct QuestScript {
    file: String,
    /// The version of the script, which a save must repeat.
    version: String,
    script: String,
    reading: ScriptReading,
}

pub(super) async fn show(admin: State, Path(id): Path<i32>) -> Reply<QuestScript> {
    let world = admin.server.world();
    let read = move || {
        let script = find(&world, id)?;
        let warnings = world.warnings.iter().map(|warning| (warning, false));
        let warnings = || Ok(problems(&world, (id, &script, &script.text), warnings));
        let reading = ScriptReading::of(id, &script.text, warnings)?;
        let version = script.version();
        Ok(Json(QuestScript { file: script.file, version, script: script.text, reading }))
    };
    in_background(read).await?
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Attempt {
    script: String,
}

/// Tries a script without saving it. The quest need not exist yet.
pub(super) async fn preview(
    admin: State,
    Path(id): Path<i32>,
    Json(attempt): Json<Attempt>,
) -> Reply<ScriptReading> {
    let id = check_id(id)?;
    in_trial(&admin, move |world, _| {
        let text = tidy(&attempt.script);
        ScriptReading::of(id, &text, || {
            let script = Script::of(world, id).unwrap_or_else(|| Script::new(id));
            let mut draft = Draft::new(world);
            draft.write_script(&script, &text)?;
            let (next, findings) = match draft.check() {
                Ok(checked) => checked,
                Err(Refusal::Broken(findings)) => (world.clone(), findings),
                Err(other) => return Err(other),
            };
            let found = findings.iter().map(|finding| (&finding.problem, finding.is_error));
            Ok(problems(&next, (id, &script, &text), found))
        })
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Merge {
    /// The text from which the edit started.
    base: String,
    script: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct MergedScript {
    /// Both edits together. Each clash has both of its sides, between marks.
    script: String,
    clashes: bool,
    /// The script that is live, and its version.
    saved: String,
    version: String,
}

/// Joins an edit with what has been saved since it began, and changes nothing.
pub(super) async fn merge(
    admin: State,
    Path(id): Path<i32>,
    Json(Merge { base, script }): Json<Merge>,
) -> Reply<MergedScript> {
    in_trial(&admin, move |world, _| {
        let saved = find(world, id)?;
        let merged = scripts::merge(&tidy(&base), &tidy(&script), &saved.text);
        let (clashes, version) = (merged.is_err(), saved.version());
        let script = merged.unwrap_or_else(|marked| marked);
        Ok(MergedScript { script, clashes, saved: saved.text, version })
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScriptEdit {
    version: String,
    script: String,
}

pub(super) async fn save(
    admin: State,
    who: Who,
    Path(id): Path<i32>,
    Json(edit): Json<ScriptEdit>,
) -> Reply<Outcome> {
    write(&admin, &who, edit.script, move |world| match find(world, id)? {
        script if script.version() == edit.version => Ok(script),
        Script { file, .. } => Err(Refusal::Stale(format!(
            "{file} has changed since this script was read, so it was not overwritten"
        ))),
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewQuest {
    id: i32,
    script: String,
}

pub(super) async fn add(admin: State, who: Who, Json(new): Json<NewQuest>) -> Reply<Outcome> {
    let id = check_id(new.id)?;
    write(&admin, &who, new.script, move |world| match Script::of(world, id) {
        None => Ok(Script::new(id)),
        Some(_) => Err(Refusal::Stale(format!("there is already a quest {id}"))),
    })
    .await
}

async fn write(
    admin: &Admin,
    who: &Who,
    text: String,
    choose: impl FnOnce(&World) -> Result<Script, Refusal> + Send + 'static,
) -> Reply<Outcome> {
    let edit = move |world: &World, draft: &mut Draft<'_>| {
        draft.write_script(&choose(world)?, &tidy(&text))
    };
    Ok(Json(admin.server.reload(who.origin("the admin page"), Some(Box::new(edit))).await?.into()))
}

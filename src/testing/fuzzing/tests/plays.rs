//! Reads `tests/seeds/plays.txt`.

use eolib::protocol::net::{PacketAction, PacketFamily};

use super::seeds::read;
use crate::content::commands::COMMANDS;
use crate::protocol::encode;
use crate::testing::fuzzing::session::{EVENTS, ID, NAMES, NOW, STEP, WAITS_MS};

pub(super) struct Step {
    pub line: String,
    pub bytes: Vec<u8>,
    /// The kind of packet that must follow.
    pub reply: Option<String>,
}

pub(super) fn input(play: &[Step]) -> Vec<u8> {
    Vec::from_iter(play.iter().map(|step| step.bytes.clone())).join(STEP)
}

pub(super) fn written() -> Vec<Vec<Step>> {
    let text = read("tests/seeds/plays.txt");
    let plays = text.split("\n\n").filter(|play| !play.starts_with('#'));
    plays.map(|play| play.lines().map(step).collect()).collect()
}

/// Returns a play for each of an admin's commands, with arguments that fit its usage.
pub(super) fn commands() -> impl Iterator<Item = Vec<Step>> {
    COMMANDS.iter().map(|command| {
        let words = command.arguments.split([' ', '[', ']']).map(|word| match word {
            "" | "or" | "cancel" => "",
            "NAME" => "~bo",
            "ITEM" => "~Harp",
            "NPC" | "WORDS" => "~Wolf",
            "TIME" => "~1m30s",
            "PROPERTY" => "~level",
            "STATE" => "~Hunt",
            "COMMAND" => "~warp",
            "address" => "~address",
            "machine" => "~machine",
            "PASSWORD" | "REASON" | "TEXT" => "~another",
            _ => "~1",
        });
        let line = format!("ann Talk_Report ${}{}", command.name(), String::from_iter(words));
        [&line, "bo Talk_Report hi", "bo Attack_Use c0 NOW +2000"].map(step).into()
    })
}

fn step(line: &str) -> Step {
    let (sent, reply) = line.split_once(" > ").map_or((line, None), |(a, b)| (a, Some(b.into())));
    let (sent, wait_ms) = sent.split_once(" +").unwrap_or((sent, "500"));
    let [who, what, fields @ ..] = &Vec::from_iter(sent.split(' '))[..] else { panic!("{line}") };
    let head = NAMES.iter().position(|name| name == who).unwrap()
        + NAMES.len() * WAITS_MS.iter().position(|ms| ms.to_string() == wait_ms).unwrap();
    let id = match what.split_once('_').filter(|_| what.starts_with(char::is_uppercase)) {
        Some((family, action)) => [byte::<PacketFamily>(family), byte::<PacketAction>(action)],
        None => [0, EVENTS.iter().position(|event| event == what).unwrap() as u8],
    };
    let bytes = [head as u8].into_iter().chain(id).chain(fields.iter().flat_map(|it| field(it)));
    Step { line: line.into(), bytes: bytes.collect(), reply }
}

fn byte<T: From<u8> + std::fmt::Debug>(name: &str) -> u8 {
    (0..=u8::MAX).find(|byte| format!("{:?}", T::from(*byte)) == name).expect(name)
}

fn field(word: &str) -> Vec<u8> {
    match (word, "csti".find(&word[..1]), word[1..].parse()) {
        ("ID", ..) => ID.into(),
        ("NOW", ..) => NOW.into(),
        ("_", ..) => vec![0xFE],
        ("|", ..) => vec![0xFF],
        (_, Some(width), Ok(number)) => encode::<4>(number)[..=width].into(),
        _ => word.replace('~', " ").into(),
    }
}

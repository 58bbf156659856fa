//! The quick parsers, which take one run of bytes each.

use argon2::password_hash::phc::PasswordHash;
use bytes::BytesMut;

use super::FAIR;
use crate::World;
use crate::content::files::{Files, decode_text};
use crate::content::formula::{Dialect, Figures, Scope, parse};
use crate::content::report::Report;
use crate::content::settings::Settings;
use crate::password::{self, Check};
use crate::protocol::wire::{ClientEnd, Keys, MAX_SEQUENCE_START, ServerEnd};
use crate::protocol::{MAX_FRAME_BYTES, Malformed, Raw};
use crate::server::client_of;
use crate::sim::{Action, HubRequest};

type Parser = fn(&[u8]);

pub(super) const PARSERS: [(&str, Parser); 7] = [
    ("frames", frames),
    ("packet", packet),
    ("forwarded", forwarded),
    ("password", stored_password),
    ("formula", formula),
    ("quest", quest),
    ("setting", setting),
];

/// The first byte chooses the parser of the rest.
pub fn parsers(input: &[u8]) {
    if let Some((choice, rest)) = input.split_first()
        && let Some((_, parser)) = PARSERS.get(usize::from(*choice) % PARSERS.len())
    {
        parser(rest);
    }
}

/// Makes from one byte a set of keys that a server could choose.
pub(super) fn keys(byte: u8) -> Keys {
    Keys {
        server_multiple: 6 + byte % 7,
        client_multiple: 6 + byte / 7 % 7,
        sequence_start: i32::from(byte) % (MAX_SEQUENCE_START + 1),
    }
}

/// Checks that a stream gives the same packets and the same fault, however it is cut into reads.
fn frames(input: &[u8]) {
    let [agreed, cut, stream @ ..] = input else { return };
    let read = |read_bytes: usize| {
        let (mut server, mut buffer, mut packets) = (ServerEnd::new(8192), BytesMut::new(), vec![]);
        if *agreed > 0 {
            server.agree(keys(*agreed));
            server.ping(keys(*cut).sequence_start);
        }
        let end = stream.chunks(read_bytes).try_for_each(|bytes| -> Result<(), Malformed> {
            buffer.extend_from_slice(bytes);
            while let Some(raw) = server.read(&mut buffer)? {
                packets.push(raw);
            }
            assert!(buffer.len() < 2 + 8192, "more than a frame is waiting");
            Ok(())
        });
        (packets, end)
    };
    assert_eq!(read(1 + usize::from(*cut)), read(usize::MAX));

    let (mut client, mut buffer) = (ClientEnd::default(), BytesMut::from(stream));
    client.agree(keys(*agreed));
    while let Ok(Some(_)) = client.read(&mut buffer) {}
}

/// Checks that one end reads what the other writes, and then parses the packet as the game does.
fn packet(input: &[u8]) {
    let [agreed, family, action, body @ ..] = input else { return };
    let raw =
        Raw { family: (*family).into(), action: (*action).into(), body: body.to_vec().into() };
    let (mut client, mut server) = (ClientEnd::default(), ServerEnd::new(MAX_FRAME_BYTES));
    client.agree(keys(*agreed));
    server.agree(keys(*agreed));
    let mut buffer = BytesMut::new();
    // The protocol does not encrypt a packet that starts with two FF bytes. It cannot tell such a
    // packet from one whose encrypted form starts with them.
    if client.write(&raw, &mut buffer).is_ok() && buffer.get(2..4) != Some(&[0xFF, 0xFF]) {
        assert_eq!(server.read(&mut buffer), Ok(Some(raw.clone())));
    }
    let _ = (Action::parse(&raw), HubRequest::parse(&raw));
}

fn forwarded(input: &[u8]) {
    let trusted = ["10.0.0.1", "::1"].map(|address| address.parse().unwrap());
    let header = String::from_utf8_lossy(input);
    assert!(client_of(&header, &trusted).is_none_or(|client| !trusted.contains(&client)));
    // Nothing that a client writes can hide the address that a proxy adds.
    assert_eq!(client_of(&format!("{header}, 192.0.2.1"), &trusted), "192.0.2.1".parse().ok());
}

/// The input is a password, a line break and what is stored. No Argon2 hash is worked out.
fn stored_password(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (given, stored) = text.split_once('\n').unwrap_or(("", &text));
    if let Check::Slow { hash, .. } = password::check(given, stored)
        && let Ok(hash) = PasswordHash::new(&hash)
        && let Some((.., params)) = password::argon2_recipe(&hash)
    {
        assert!(params.block_count() <= 256 * 1024, "it asks for {params:?}");
    }
    if let Some(kept) = password::of_reoserv(given, stored) {
        let slow = Check::Slow { secret: format!("{given}x"), hash: stored.into() };
        assert_eq!(password::check("x", &kept), slow);
    }
    if let Some(kept) = password::of_eoserv(input, given, stored) {
        assert_eq!(password::check(given, &kept), Check::Decided(false));
    }
}

/// Parses a formula in every dialect. An import writes it out again, and that text must mean the
/// same.
fn formula(input: &[u8]) {
    let text = decode_text(input);
    let reoserv = [false, true].map(|whole_variables| Dialect::Reoserv { whole_variables });
    let figures = Figures::NONE;
    for dialect in [Dialect::Infix, Dialect::Rpn].into_iter().chain(reoserv) {
        let Ok(formula) = parse(&text, dialect) else { continue };
        let mut scope = Scope { own: &figures, target: &figures, random: &mut || 0.5 };
        let value = formula.whole(&mut scope, i32::MAX);
        match parse(&formula.to_string(), Dialect::Infix) {
            Ok(again) => assert_eq!(again.whole(&mut scope, i32::MAX), value, "{formula}"),
            Err(cause) => assert!(cause.contains("the limit is"), "{formula}: {cause}"),
        }
    }
}

/// Checks that a world still loads, whatever its quest script holds.
fn quest(input: &[u8]) {
    let world = "item = [{ id = 1, name = 'Gold' }]\nmap = [{ id = 1, grid = '..' }]
        npc = [{ id = 1, name = 'Ada', type = 'quest', behavior = 1 }]";
    let files = Files::from([
        ("data/world.toml".into(), world.into()),
        ("data/quests/00001.eqf".into(), input.to_vec().into()),
    ]);
    World::from_memory(&files, &[]).unwrap();
}

/// Parses a setting as `--set` does.
fn setting(input: &[u8]) {
    let (mut settings, mut report) = (Settings::clone(&FAIR.settings), Report::default());
    settings.set(&String::from_utf8_lossy(input), &mut report);
}

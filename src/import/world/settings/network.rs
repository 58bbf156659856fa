//! The old server's ports, its limits on connections, and what it told a server list.

use super::{As, NewSettings, Server, Twin};
use crate::content::document::quoted;
use crate::content::settings::{MAX_LOBBY_CONNECTIONS, MAX_WRONG_PASSWORDS};
use crate::protocol::{MAX_CHAR, VERSION};

const TWINS: [Twin; 11] = [
    ("server.port", As::Whole, "Port"),
    ("server.port", As::Whole, "server.port"),
    ("server.max_players", As::Whole, "MaxPlayers"),
    ("server.max_players", As::Whole, "server.max_players"),
    ("server.max_connections_per_ip", As::Whole, "MaxConnectionsPerIP"),
    ("server.max_connections_per_ip", As::Whole, "server.max_connections_per_ip"),
    ("server.ping_seconds", As::Whole, "PingRate"),
    ("server.ping_seconds", As::Whole, "server.ping_rate"),
    ("limits.handshake_seconds", As::Whole, "HangupDelay"),
    ("limits.handshake_seconds", As::Whole, "server.hangup_delay"),
    ("limits.wrong_passwords", As::Whole, "server.max_login_attempts"),
];

/// Our key, EOSERV's and reoserv's.
const LIST_TEXTS: [(&str, &str, &str); 6] = [
    ("server_list.url", "SLNURL", "sln.url"),
    ("server_list.name", "ServerName", "sln.server_name"),
    ("server_list.hostname", "SLNHost", "sln.hostname"),
    ("server_list.site", "SLNSite", "sln.site"),
    ("server_list.zone", "SLNZone", "sln.zone"),
    ("server_list.client_url", "SLNClient", ""),
];

const ONLY_0_0: &str = "only clients from 0.0.28 to 0.0.252 can be let in";

pub(super) fn carry(new: &mut NewSettings<'_>) {
    new.carry(&TWINS);
    if new.old.given("server.websocket_port").is_some() {
        new.carry(&[("server.websocket_port", As::Whole, "server.websocket_port")]);
    }
    if let Some(attempts) = new.number("MaxLoginAttempts") {
        let attempts = if attempts == 0.0 { MAX_WRONG_PASSWORDS.into() } else { attempts.trunc() };
        new.set("limits.wrong_passwords", attempts, "MaxLoginAttempts");
    }
    lobby(new, "MaxConnections", "MaxPlayers");
    lobby(new, "server.max_connections", "server.max_players");
    for key in ["Host", "server.host"] {
        if new.old.given(key).is_some_and(|it| !["0.0.0.0", "127.0.0.1"].contains(&&*it.value)) {
            new.lose(key, "is not carried over, so that a trial is private; set server.host to it");
        }
    }
    match new.old.server {
        Some(Server::Reoserv) => versions_of_reoserv(new),
        Some(_) => versions_of_eoserv(new),
        None => {}
    }
    server_list(new);
}

/// The old servers limit all connections, and we limit those beyond the players'.
fn lobby(new: &mut NewSettings<'_>, connections: &str, players: &str) {
    let Some((all, players)) = new.number(connections).zip(new.number(players)) else { return };
    let spare = (all - players).round();
    let lobby = spare.clamp(1.0, MAX_LOBBY_CONNECTIONS as f64);
    new.set("limits.lobby_connections", lobby, connections);
    if lobby != spare {
        let limit = "it is server.max_players + limits.lobby_connections here";
        new.lose(connections, &format!("becomes {}, since {limit}", players + lobby));
    }
}

/// EOSERV speaks to every version alike, and hosts number their own clients to force an update.
fn versions_of_eoserv(new: &mut NewSettings<'_>) {
    let [min, max] = ["MinVersion", "MaxVersion"].map(|key| match new.number(key) {
        Some(version) if version as i32 != 0 => version as i32,
        _ => VERSION.patch,
    });
    if new.old.flag("CheckVersion") == Some(false) {
        new.lose("CheckVersion", &format!("is carried over in part: {ONLY_0_0}"));
        return versions(new, [VERSION.patch, MAX_CHAR], ["MinVersion", "MaxVersion"]);
    }
    versions(new, [min, if max < 0 { MAX_CHAR } else { max }], ["MinVersion", "MaxVersion"]);
}

fn versions_of_reoserv(new: &mut NewSettings<'_>) {
    let keys @ [min_key, max_key] = ["server.min_version", "server.max_version"];
    let mut last_number = |key, otherwise| {
        let (given, stock) = (new.old.get(key), new.old.built_in(key));
        let number = given.and_then(|it| it.value.strip_prefix("0.0.")?.parse().ok());
        if number.is_none() && given.map(|it| &it.value) != stock.map(|it| &it.value) {
            new.lose(key, &format!("is not carried over: {ONLY_0_0}"));
        }
        number.unwrap_or(otherwise)
    };
    let range = [last_number(min_key, VERSION.patch), last_number(max_key, MAX_CHAR)];
    versions(new, range, keys);
}

fn versions(new: &mut NewSettings<'_>, range: [i32; 2], keys: [&str; 2]) {
    let [min, max] = range.map(|version| version.clamp(VERSION.patch, MAX_CHAR));
    for ((old, ours), key) in range.into_iter().zip([min, max]).zip(keys) {
        if old != ours {
            new.lose(key, &format!("becomes {ours}, since {ONLY_0_0}"));
        }
    }
    let [min_key, _] = keys;
    new.set("limits.client_versions", format!("[{min}, {max}]"), min_key);
}

/// Announcing stays off, so that a rehearsal of the move is not listed as the real server.
fn server_list(new: &mut NewSettings<'_>) {
    for (ours, eoserv, reoserv) in LIST_TEXTS {
        if let Some(entry) = new.old.given(eoserv).or(new.old.given(reoserv)) {
            new.set(ours, quoted(&entry.value), &entry.key);
        }
    }
    for (key, unit_seconds) in [("SLNPeriod", 1.0), ("sln.rate", 60.0)] {
        if let Some(entry) = new.old.given(key) {
            let seconds = entry.number(&mut new.source.report) * unit_seconds;
            new.set("server_list.period_seconds", seconds.round(), key);
        }
    }
    for key in ["SLN", "sln.enabled"] {
        if new.old.given(key).is_some_and(|it| it.is_on()) {
            new.lose(key, "was on, but nothing is announced until server_list.announce is set");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::content::report::Report;
    use crate::content::settings::Settings;
    use crate::import::world::tests::Folder;

    /// Returns the new world's settings, and the old keys that were lost.
    fn import(file: &str, text: &str) -> (Settings, Vec<String>) {
        let import = Folder::of("").with(file, text).import(None).import;
        let (config, mut report) = (&import.files.unwrap()["config.toml"], Report::default());
        let settings = Settings::parse("".as_ref(), config, &[], &mut report);
        assert_eq!(report.errors, []);
        assert!(import.report.warnings.iter().all(|it| !it.message.contains("hunter2")));
        (settings, import.lost_settings)
    }

    #[test]
    fn ports_limits_and_the_listing_come_along_but_the_world_stays_private() {
        let eoserv = "Host = 192.0.2.1\nPort = 9000\nMaxPlayers = 50\nMaxConnections = 80\n\
            MaxConnectionsPerIP = 5\nPingRate = 2m\nHangupDelay = 20s\nMaxLoginAttempts = 4\n\
            SLN = yes\nSLNURL = http://list.example/\nServerName = Ann's \"Isle\"\nSLNZone = z\n\
            SLNSite = http://isle.example\nSLNHost = isle.example\nSLNPeriod = 7m";
        let reoserv = r#"
            [server]
            host = "192.0.2.1"
            port = "9000"
            websocket_port = "9001"
            max_players = 50
            max_connections = 80
            max_connections_per_ip = 5
            ping_rate = 120
            hangup_delay = 20
            max_login_attempts = 4
            [sln]
            enabled = true
            url = "http://list.example/"
            server_name = "Ann's \"Isle\""
            zone = "z"
            site = "http://isle.example"
            hostname = "isle.example"
            rate = 7"#;
        for (file, text, websocket_port, lost) in [
            ("config.ini", eoserv, None, ["Host", "SLN"]),
            ("config/Config.toml", reoserv, Some(9001), ["server.host", "sln.enabled"]),
        ] {
            let (it, named) = import(file, text);
            assert_eq!(named, lost);
            assert_eq!(
                (&*it.host, it.port, it.websocket_port),
                ("127.0.0.1", 9000, websocket_port)
            );
            assert_eq!((it.max_players, it.max_connections_per_ip, it.ping_ms), (50, 5, 120_000));
            let (limits, list) = (it.limits, it.server_list);
            assert_eq!(
                (limits.lobby_connections, limits.handshake_ms, limits.wrong_passwords),
                (30, 20_000, 4)
            );
            assert_eq!((list.announce, list.period_seconds), (None, 420));
            assert_eq!(
                [list.url.unwrap().into(), list.name, list.zone, list.site, list.hostname],
                [
                    "http://list.example/",
                    "Ann's \"Isle\"",
                    "z",
                    "http://isle.example",
                    "isle.example"
                ]
            );
        }
    }

    #[test]
    fn what_does_not_fit_is_named() {
        let text = "Port = 70000\nMaxConnections = 5000\nSLNURL = http://ann:hunter2@list.example/";
        let (it, lost) = import("config.ini", text);
        assert_eq!((it.port, it.limits.lobby_connections, it.server_list.url), (8078, 1000, None));
        assert_eq!(lost, ["Port", "MaxConnections", "SLNURL"]);
    }

    #[test]
    fn the_old_servers_clients_are_let_in_from_version_28() {
        let (eoserv, reoserv) = ("config.ini", "config/Config.toml");
        let cases: [(_, _, _, &[&str]); 9] = [
            (eoserv, "", [28, 28], &[]),
            (eoserv, "MaxVersion = -1", [28, 252], &[]),
            (eoserv, "MinVersion = 30\nMaxVersion = 31", [30, 31], &[]),
            (eoserv, "MinVersion = 27", [28, 28], &["MinVersion"]),
            (eoserv, "MinVersion = 30", [28, 28], &["MinVersion"]),
            (eoserv, "CheckVersion = no", [28, 252], &["CheckVersion"]),
            (reoserv, "", [28, 252], &[]),
            (reoserv, "server.max_version = '0.0.28'", [28, 28], &[]),
            (reoserv, "server.min_version = '0.3.29'", [28, 252], &["server.min_version"]),
        ];
        for (file, text, versions, named) in cases {
            let (it, lost) = import(file, text);
            assert!(it.limits.client_versions == versions && lost == named, "{text}: {lost:?}");
        }
    }
}

//! The load tool, against the real server.

use serde_json::json;

use crate::common::{ADMIN, Host, Served, files_in};

fn swarm(served: &Served, more: &str) -> String {
    let (port, pid) = (served.address.port(), served.pid());
    format!("swarm --port {port} --pid {pid} --warm-up 0 {more}")
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn a_swarm_plays_in_any_world_and_reports_what_the_server_did_and_cost() {
    let host = Host::new();
    let served = host.serve(&[&ADMIN[..], &["--set", "world.start=[2, 9, 10]"]].concat());
    let figures = host.json(&words(&swarm(&served, "--players 5 --seconds 4")));
    for key in ["cpu", "memory_mb", "walk_p99_ms", "walks_per_second", "npc_updates_per_second"] {
        assert!(figures[key].as_f64() > Some(0.0), "{key} in {figures:#}");
    }
    assert_eq!([&figures["players"], &figures["disconnects"]], [5, 0]);

    let rush = host.json(&words(&swarm(&served, "--players 1 --logins 3")));
    assert_eq!([&rush["logins"], &rush["failed_logins"]], [3, 0]);

    let idle = host.ok(&words(&swarm(&served, "--players 0 --seconds 1")));
    assert!(idle.contains("server's memory (MB)") && !idle.contains("round trip"), "{idle}");
}

#[test]
fn a_swarm_says_when_the_world_the_server_or_the_process_is_not_there() {
    let host = Host::new();
    let served = host.serve(&ADMIN);
    let spread = swarm(&served, "--spread");
    assert!(host.fails(&words(&spread)).contains("where the benchmark world starts"));
    let port = served.address.port().to_string();
    drop(served);
    assert!(host.fails(&words(&spread)).contains("no process with the id"));
    assert!(host.fails(&["swarm", "--port", &port]).contains("cannot connect to 127.0.0.1"));
}

#[test]
fn the_generated_benchmark_world_has_no_fault_and_is_the_same_each_time() {
    let host = Host::new();
    host.ok(&["swarm", "--make-world", "world"]);
    let checked = host.json(&["check", "--config", "world"]);
    assert_eq!([&checked["counts"]["maps"], &checked["counts"]["npcs_spawned"]], [102, 5050]);
    assert_eq!(checked["warnings"], json!([]));

    host.ok(&["swarm", "--make-world", "again"]);
    assert!(files_in(&host.path("world")) == files_in(&host.path("again")));
    assert!(host.fails(&["swarm", "--make-world", "world"]).contains("is not empty"));
}

#[test]
fn a_swarm_finds_its_maps_of_the_benchmark_world_and_finds_them_again() {
    let host = Host::new();
    host.ok(&["swarm", "--make-world", "world"]);
    let served = host.serve(&["--config", "world"]);
    for layout in ["--spread", "--crowd", "--spread"] {
        let figures =
            host.json(&words(&swarm(&served, &format!("{layout} --players 3 --seconds 3"))));
        // The hub has no NPCs.
        assert!(figures["npc_updates_per_second"].as_f64() > Some(0.0), "{figures:#}");
    }
}

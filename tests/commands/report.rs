//! `report`, as text, as JSON and as a page.

use serde_json::json;

use crate::common::{Host, text};

const FEW_LEVELS: [&str; 3] = ["report", "--set", "rules.max_level=2"];

fn host() -> Host {
    let host = Host::with_a_rat();
    let ghosts = (11..=17).map(|id| format!("[[npc]]\nid = {id}\nname = \"<script>&{id}\"\n"));
    host.write("data/ghosts.toml", &String::from_iter(ghosts));
    host
}

fn with<'a>(options: &[&'a str]) -> Vec<&'a str> {
    [&FEW_LEVELS, options].concat()
}

#[test]
fn the_text_cuts_long_lists_and_the_json_has_them_whole() {
    let host = host();
    let lines = host.ok(&FEW_LEVELS);
    let first = "data/ghosts.toml:1: <script>&11 (NPC 11): no map spawns it";
    assert!(lines.contains(first) && lines.contains("and 2 more; --all lists them"), "{lines}");
    assert!(!lines.contains("NPC 17") && host.ok(&with(&["--all"])).contains("NPC 17"));

    let json = host.json(&FEW_LEVELS);
    let findings = json["findings"].as_array().unwrap().iter();
    let unspawned = findings.filter(|it| it["kind"] == "unspawned_npc").map(|it| it["id"].clone());
    assert_eq!(json!(Vec::from_iter(unspawned)), json!([11, 12, 13, 14, 15, 16, 17]));
    assert_eq!(json, host.json(&FEW_LEVELS));

    assert!(host.ok(&with(&["--level", "2"])).starts_with("At level 2 the character is"));
    assert_eq!(host.fails(&with(&["--level", "3"])), "error: the highest level is 2\n");
    assert!(text(&host.run(&with(&["--hours", "NaN"])).stderr).contains("write a number from"));
}

#[test]
fn the_page_replaces_an_earlier_page_and_no_other_kind_of_file() {
    let host = host();
    let config = host.read("config.toml");
    assert!(host.fails(&with(&["--html", "config.toml"])).contains("not replaced"));
    assert_eq!(host.read("config.toml"), config);
    host.write("report.html", "<!DOCTYPE html>");
    host.ok(&with(&["--html", "report.html"]));
    assert!(host.read("report.html").contains("<svg"));
}

#[test]
fn the_page_has_charts_and_keeps_names_as_text() {
    let host = host();
    assert!(host.ok(&with(&["--html", "report.html"])).contains("The report is in report.html."));
    let page = host.read("report.html");
    assert!(
        page.contains("<svg")
            && page.contains("&lt;script&gt;&amp;17")
            && !page.contains("<script")
    );
    assert!(
        host.fails(&with(&["--html", "config.toml/page"]))
            .contains("cannot write config.toml/page")
    );
}

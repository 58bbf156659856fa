//! The limits on the size and the nesting of a world's files.

use std::fs;

use tempfile::TempDir;

use crate::content::formula::{Dialect, Figures, Scope, parse};
use crate::content::tests::{errors, load};
use crate::content::*;

/// Returns a top-level key with `levels` levels in all.
fn nested(levels: usize) -> String {
    format!("\nx = {}1{}", "{ a = ".repeat(levels - 1), " }".repeat(levels - 1))
}

/// Returns TOML as deep as the `toml` crate lets brackets and dotted keys go together: about 6,000
/// levels.
pub(crate) fn deepest_toml() -> String {
    format!("x = {}1{}", format!("{{ {}a = ", "a.".repeat(77)).repeat(78), "}".repeat(78))
}

#[test]
fn a_file_over_the_limit_is_refused_from_disk_and_from_memory() {
    let folder = TempDir::new().unwrap();
    let (config, file) = (folder.path().join("config.toml"), folder.path().join("data/big.toml"));
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::write(&config, "limits.content_file_mb = 1").unwrap();
    let comment = "#".repeat(1 << 20);
    fs::write(&file, &comment).unwrap();
    World::load(&config, &[]).unwrap();

    let longer = comment + "\nitem = [{ id = 1, name = 'Gold' }]";
    let cause = "big.toml: is over 1 MiB; make it smaller, or raise limits.content_file_mb";
    fs::write(&file, &longer).unwrap();
    let [error] = errors(World::load(&config, &[])).try_into().unwrap();
    assert!(error.ends_with(cause), "{error}");
    let raised = World::load(&config, &["limits.content_file_mb=2"]).unwrap();
    assert_eq!(raised.content.item_name(1), "Gold");

    // What the unread file would have defined is not reported as missing.
    let npc = "npc = [{ id = 1, name = 'Rat', drops = [{ item = 'Gold', rate = 1 }] }]";
    let limit = ("config.toml", "limits.content_file_mb = 1");
    let world = load(&[limit, ("data/big.toml", &longer), ("data/npcs.toml", npc)]);
    assert_eq!(errors(world), [format!("data/{cause}")]);
}

#[test]
fn nesting_over_the_limit_is_refused_at_its_line() {
    let error = |config, levels| {
        errors(load(&[("config.toml", config), ("data/a.toml", &nested(levels))])).remove(0)
    };
    let is_read = |error: String| error.starts_with("data/a.toml:2: unknown key");
    assert!(is_read(error("", 16)));
    assert_eq!(
        error("", 17),
        "data/a.toml:2: keys and lists nest over 16 deep here; flatten them, or raise limits.content_nesting"
    );
    assert!(is_read(error("limits.content_nesting = 64", 64)));
    assert!(error("limits.content_nesting = 64", 65).contains("nest over 64 deep"));
    assert!(error("limits.content_nesting = 65", 1).contains("from 10 to 64"));
    let inline = errors(World::inline(&format!("limits.content_nesting = 10{}", nested(11))));
    assert!(inline[0].starts_with("inline world:2: keys and lists nest over 10"), "{inline:?}");
}

#[test]
fn no_toml_overflows_the_stack() {
    for text in
        [deepest_toml(), format!("x = {}", "[".repeat(100_000)), "a.".repeat(100_000) + "a = 1"]
    {
        for world in [
            load(&[("config.toml", "limits.content_nesting = 64"), ("data/a.toml", &text)]),
            load(&[("config.toml", &text)]),
            World::inline(&text),
        ] {
            assert!(errors(world)[0].contains(":1: keys and lists nest over 64 deep"));
        }
    }
    assert!(errors(World::starter(&[&deepest_toml()]))[0].starts_with("--set x: "));
}

#[test]
fn the_deepest_formulas_fit_on_the_stack() {
    for text in ["-".repeat(498) + "1", "(".repeat(249) + "1" + &")".repeat(249)] {
        let formula = parse(&text, Dialect::Infix).unwrap();
        let mut scope = Scope { own: &Figures::NONE, target: &Figures::NONE, random: &mut || 0.0 };
        assert_eq!(formula.value(&mut scope), 1.0);
        assert_eq!(parse(&formula.to_string(), Dialect::Infix), Ok(formula));
    }
}

#[test]
fn the_limits_go_with_a_copy_of_the_world_and_need_no_restart() {
    let usual = World::starter(&[]).unwrap();
    let raised = World::starter(&["limits.content_file_mb=64"]).unwrap();
    let copy = World::from_memory(raised.source(), &[]).unwrap();
    assert_eq!(copy.settings.limits.content_file_bytes, 64 << 20);
    assert_eq!(raised.settings.changes_that_need_a_restart(&usual.settings), None);
}

//! Follows the admin's guide as it builds a boss and an event on an imported map.

use std::time::Duration;

use tilekeep::World;
use tilekeep::bot::Result;
use tilekeep::harness::Harness;

use crate::common::Host;

const GUIDE: &str = include_str!("../../docs/admins/README.md");

/// Splits a command line in which only double quotes group words.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split('"').enumerate();
    parts
        .flat_map(
            |(n, part)| if n % 2 == 1 { vec![part] } else { part.split_whitespace().collect() },
        )
        .collect()
}

#[test]
fn each_step_of_the_guide_loads_and_prints_what_it_shows_and_the_boss_pays() -> Result<()> {
    let host = Host::new();
    host.ok(&["export", "--to", "classic"]);
    host.ok(&["import", "classic", "--into", "imported"]);
    let (maps, config) =
        (crate::common::files_in(&host.path("imported/data/maps")), ["--config", "imported"]);

    let (mut den, mut compared) = (String::new(), 0);
    let steps = GUIDE.split_once("## Build a boss").unwrap().1.split("```").skip(1).step_by(2);
    for block in steps {
        if let Some(toml) = block.strip_prefix("toml\n") {
            den += toml;
            host.write("imported/data/den.toml", &den);
            host.ok(&[&["check"], &config[..]].concat());
        } else if let Some((command, shown)) =
            block.strip_prefix("text\n$ tilekeep ").and_then(|it| it.split_once('\n'))
        {
            assert_eq!(host.ok(&[&words(command), &config[..]].concat()), shown);
            compared += 1;
        }
    }
    assert_eq!((compared, crate::common::files_in(&host.path("imported/data/maps"))), (2, maps));

    host.write(
        "imported/data/strong.toml",
        "[formulas]\nhp = '5000'\nhit_rate = '1'\ndamage = '8'",
    );
    let world =
        World::load(host.path("imported/config.toml"), &["world.start=[3, 21, 4]"]).unwrap();
    Harness::new(&world).run(async |game| {
        let mut ann = game.join("ann").await?;
        ann.attack("Den Mother").await?;
        ann.wait(Duration::from_secs(1)).await?;
        assert!(ann.view().heard("To me, my children!"));
        assert!(ann.pick_up("Warden's Seal").await? == 1 && ann.pick_up("Gold").await? >= 100);
        Ok(())
    })
}

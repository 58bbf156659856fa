use std::collections::BTreeSet;

use super::*;
use crate::World;

fn world(wording: &str) -> Result<World, String> {
    World::inline(wording).map_err(|error| error.to_string())
}

#[test]
fn each_notice_has_its_own_key_and_uses_just_its_blanks() {
    let mut keys = BTreeSet::new();
    for template in templates() {
        assert!(keys.insert(template.key), "{} is there twice", template.key);
        let used = BTreeSet::from_iter(pieces(template.english).filter_map(|(_, blank)| blank));
        assert_eq!(used, template.blanks.iter().copied().collect(), "{}", template.key);
    }
}

#[test]
fn a_host_rewords_some_notices_and_the_rest_stay_in_english() {
    let world = world("wording.no_whispers = '{name} é {name}: não'").unwrap();
    let words = |notice| world.content.wording.of(&notice);
    assert_eq!(words(no_whispers("{name}")), "{name} é {name}: não");
    assert_eq!(words(need_level(5)), "You need level 5.");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let error =
        world("[wording]\nneed_levl = 'x'\nneed_level = '{lvl}'\nno_need = '日'\nmuted = ''")
            .unwrap_err();
    let lines = Vec::from_iter(error.lines());
    assert!(
        lines[0].ends_with(":2: there is no notice \"need_levl\"; did you mean \"need_level\"?"),
        "{error}"
    );
    assert!(lines[1].contains(":3: need_level has no blank {lvl}"), "{error}");
    assert!(lines[2].contains(":4: ") && lines[3].contains(":5: muted is empty"), "{error}");
}

#[test]
fn the_listing_loads_and_says_the_same() {
    let listing = world("wording.no_need = 'Nee \"dank\" je'").unwrap().content.wording.to_toml();
    assert_eq!(listing.lines().count(), 1 + templates().count());
    assert_eq!(world(&listing).unwrap().content.wording.to_toml(), listing);
}

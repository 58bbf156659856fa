//! The keys of `[rules]` for new accounts and characters.

use std::ops::RangeInclusive;
use std::path::Path;

use super::kinds::*;
use super::settings;
use crate::content::document::Node;
use crate::content::report::Report;
use crate::protocol::MAX_CHAR;

fn between(default: [i32; 2], range: RangeInclusive<i32>) -> Kind<RangeInclusive<i32>> {
    bounds(default, range).map(|[least, most]| least..=most)
}

settings! {
    folder;

    /// What a player can ask for at the menu. Those who already have something else keep it.
    #[derive(Debug, Clone, PartialEq)]
    struct AccountRules {
        topic "New accounts and characters"
        /// The length of a new account's name. Stock clients take up to 16.
        "rules.account_name_length" => name_length: RangeInclusive<i32> = between([4, 16], 1..=64);
        /// Whether a new account's name can have spaces between its letters and digits.
        "rules.account_name_spaces" => names_have_spaces: bool = flag(false);
        /// The length of a password that a player chooses. Stock clients take up to 12.
        "rules.password_length" => password_length: RangeInclusive<i32> = between([6, 64], 1..=64);
        /// How many characters an account can have. Stock clients show 3.
        "rules.max_characters" => max_characters: usize = whole(3, 1..=100);
        /// The length of a new character's name.
        "rules.character_name_length" => character_name_length: RangeInclusive<i32> = between([2, 12], 2..=12);
        /// The hair styles that a new character can have. 0 is bald.
        "rules.new_hair_styles" => hair_styles: RangeInclusive<i32> = between([0, 20], 0..=MAX_CHAR);
        /// The hair colours that a new character can have.
        "rules.new_hair_colors" => hair_colors: RangeInclusive<i32> = between([0, 9], 0..=MAX_CHAR);
        /// The skins that a new character can have. EndlessClient offers 0 to 5.
        "rules.new_skins" => skins: RangeInclusive<i32> = between([0, 5], 0..=MAX_CHAR);
    }
}

impl AccountRules {
    pub fn allows_character_name(&self, name: &str) -> bool {
        self.character_name_length.contains(&crate::protocol::count(name.len()))
            && name.bytes().all(|byte| byte.is_ascii_lowercase())
    }
}

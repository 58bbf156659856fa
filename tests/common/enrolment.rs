//! Makes many players by SQL, for the benchmarks.

use std::sync::LazyLock;

use argon2::{Argon2, Params, PasswordHasher};

use super::PASSWORD;

/// The cheapest of hashes, so that a run's time does not go on logins.
static HASH: LazyLock<String> = LazyLock::new(|| {
    let cheapest = Argon2::from(Params::new(8, 1, 1, None).unwrap());
    cheapest.hash_password(PASSWORD.as_bytes()).unwrap().to_string()
});

/// Returns the SQL for a character and its account, as a bot that joins by `name` looks for them.
pub fn enrolment(id: usize, name: &str, (map, x, y): (i64, i64, i64)) -> String {
    let hash = &*HASH;
    format!(
        "INSERT INTO accounts (id, name, password_hash, full_name, location, email, created_at_ms)
         VALUES ({id}, '{name}bot', '{hash}', '', '', '', 0);
         INSERT INTO characters (id, account_id, name, class, gender, hair_style, hair_color, skin, map_id, x, y, hp)
         VALUES ({id}, {id}, '{name}', 1, 0, 1, 0, 0, {map}, {x}, {y}, 10);"
    )
}

//! The forms that `accounts.password_hash` takes. Each says how it is checked, so an imported
//! account needs nothing of the old server's settings.
//!
//! | form | a hash of |
//! |---|---|
//! | `$argon2id$…` | the password |
//! | `$eoserv$PREFIX$DIGEST` | the prefix and the password in Windows-1252, by SHA-256 |
//! | `$reoserv$PREFIX$argon2id$…` | the prefix and the password in UTF-8 |
//! | `$locked$` | nothing: no password matches |
//!
//! Prefixes and digests are in hex.

use argon2::password_hash::phc::PasswordHash;
use argon2::{Algorithm, Params, Version};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::protocol::text;

const EOSERV: &str = "$eoserv$";
const REOSERV: &str = "$reoserv$";
pub(crate) const LOCKED: &str = "$locked$";

/// The most that an Argon2 string may ask for, since anyone can make the server compute it.
/// reoserv and we both use 19 MiB, 2 passes and 1 lane.
const MAX_KIB: u32 = 256 * 1024;
const MAX_PASSES: u32 = 8;
const MAX_LANES: u32 = 16;

/// Returns our form of an EOSERV hash, or `None` if `digest` is no SHA-256 in hex. EOSERV hashes
/// the name in lower case.
pub(crate) fn of_eoserv(salt: &[u8], account: &str, digest: &str) -> Option<String> {
    let digest = hex::decode(digest).ok().filter(|bytes| bytes.len() == Sha256::output_size())?;
    let prefix = [salt, &text::to_bytes(&account.to_ascii_lowercase())].concat();
    Some(format!("{EOSERV}{}${}", hex::encode(prefix), hex::encode(digest)))
}

/// Returns our form of a reoserv hash, or `None` if `phc` could never match. reoserv hashes the
/// name as it is stored.
pub(crate) fn of_reoserv(account: &str, phc: &str) -> Option<String> {
    let hash = PasswordHash::new(phc).ok()?;
    let is_whole = hash.salt.is_some() && hash.hash.is_some() && argon2_recipe(&hash).is_some();
    is_whole.then(|| format!("{REOSERV}{}{phc}", hex::encode(account)))
}

/// Returns how to compute a hash again, or `None` if it is not Argon2 or costs too much.
pub(crate) fn argon2_recipe(hash: &PasswordHash) -> Option<(Algorithm, Version, Params)> {
    let params = Params::try_from(hash).ok().filter(|params| {
        params.m_cost() <= MAX_KIB && params.t_cost() <= MAX_PASSES && params.p_cost() <= MAX_LANES
    })?;
    Some((hash.algorithm.as_str().try_into().ok()?, hash.version?.try_into().ok()?, params))
}

/// Returns whether another server made the hash, which is then replaced at the next login.
pub(crate) fn is_imported(stored: &str) -> bool {
    stored.starts_with(EOSERV) || stored.starts_with(REOSERV)
}

/// The result of checking a password against a stored hash, as far as that is quick to do.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Check {
    Decided(bool),
    /// A slow check is needed. The password matches if the driver verifies `secret` against `hash`.
    Slow {
        secret: String,
        hash: String,
    },
}

pub(crate) fn check(password: &str, stored: &str) -> Check {
    let split = |rest: &str| {
        let (prefix, hash) = rest.split_once('$')?;
        Some((hex::decode(prefix).ok()?, hash.to_owned()))
    };
    let check = if let Some(rest) = stored.strip_prefix(EOSERV) {
        split(rest).and_then(|(prefix, digest)| {
            let ours = Sha256::digest([prefix, text::to_bytes(password)].concat());
            Some(Check::Decided(ours.as_slice().ct_eq(&hex::decode(digest).ok()?).into()))
        })
    } else if let Some(rest) = stored.strip_prefix(REOSERV) {
        split(rest).and_then(|(prefix, phc)| {
            let secret = String::from_utf8(prefix).ok()? + password;
            Some(Check::Slow { secret, hash: format!("${phc}") })
        })
    } else {
        (stored != LOCKED).then(|| Check::Slow { secret: password.into(), hash: stored.into() })
    };
    check.unwrap_or(Check::Decided(false))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This is the output of `printf 'pepperann leecaf\xe9\x80' | sha256sum`.
    const DIGEST: &str = "ae33c604ff227465d0253581a395e88924224eb7b0e3f9f93e3fb7059efb991e";

    fn phc(params: &str) -> String {
        format!("$argon2id$v=19${params}$c29tZXNhbHQ$RdescudvJCsgt3ub+b+dWRWJTmaaJObG")
    }

    #[test]
    fn eoserv_hashes_salt_folded_name_and_password_in_the_code_page() {
        let stored = of_eoserv(b"pepper", "Ann Lee", &DIGEST.to_uppercase()).unwrap();
        assert!(is_imported(&stored));
        assert_eq!(check("café€", &stored), Check::Decided(true));
        for wrong in ["Café€", "café", "", DIGEST, &stored] {
            assert_eq!(check(wrong, &stored), Check::Decided(false), "{wrong}");
        }
        assert_eq!(of_eoserv(b"pepper", "ann", &DIGEST[2..]), None);
    }

    #[test]
    fn reoserv_hashes_the_name_as_stored_and_the_password() {
        let hash = phc("m=19456,t=2,p=1");
        let stored = of_reoserv("An$n", &hash).unwrap();
        assert!(is_imported(&stored) && !is_imported(&hash));
        assert_eq!(check("café", &stored), Check::Slow { secret: "An$ncafé".into(), hash });
    }

    #[test]
    fn an_argon2_string_that_costs_too_much_is_not_taken() {
        assert!(of_reoserv("ann", &phc("m=262144,t=8,p=16")).is_some());
        for params in ["m=262145,t=2,p=1", "m=19456,t=9,p=1", "m=19456,t=2,p=17"] {
            assert_eq!(of_reoserv("ann", &phc(params)), None, "{params}");
        }
    }

    #[test]
    fn a_locked_or_damaged_hash_matches_nothing() {
        for stored in [LOCKED, "$eoserv$", "$eoserv$$", "$eoserv$zz$00", "$reoserv$ff$x"] {
            for password in ["", stored] {
                assert_eq!(check(password, stored), Check::Decided(false), "{stored}");
            }
        }
    }
}

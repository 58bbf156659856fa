//! The forms that `accounts.password_hash` takes. Each says how it is checked, so an imported
//! account needs nothing of the old server's settings.
//!
//! | form | a hash of |
//! |---|---|
//! | `$argon2id$…` | the password |
//! | `$eoserv$PREFIX$DIGEST` | the prefix and the password in Windows-1252, by SHA-256 |
//! | `$etheos$PREFIX$2a$…` | the first 72 bytes of the same, by bcrypt |
//! | `$seose$KEY$…` | what Seose's hash makes of the password, in one of the two forms above |
//! | `$reoserv$PREFIX$argon2id$…` | the prefix and the password in UTF-8 |
//! | `$locked$` | nothing: no password matches |
//!
//! Prefixes, keys and digests are in hex.

use std::ops::RangeInclusive;

use argon2::password_hash::phc::PasswordHash;
use argon2::{Algorithm, Params, Version};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::protocol::text;

const EOSERV: &str = "$eoserv$";
const ETHEOS: &str = "$etheos$";
const SEOSE: &str = "$seose$";
const REOSERV: &str = "$reoserv$";
pub(crate) const LOCKED: &str = "$locked$";

/// The most that an Argon2 string may ask for, since anyone can make the server compute it.
/// reoserv and we both use 19 MiB, 2 passes and 1 lane.
const MAX_KIB: u32 = 256 * 1024;
const MAX_PASSES: u32 = 8;
const MAX_LANES: u32 = 16;

/// Each step doubles the work. etheos ships 12, and 15 takes about as long as the costliest Argon2.
const BCRYPT_COSTS: RangeInclusive<u32> = 4..=15;

/// bcrypt ignores whatever follows this many bytes.
pub(crate) const BCRYPT_BYTES: usize = 72;

/// Returns what EOSERV and etheos hash ahead of a password.
fn prefix(salt: &[u8], account: &str) -> String {
    hex::encode([salt, &text::to_bytes(&account.to_ascii_lowercase())].concat())
}

/// Returns our form of an EOSERV hash, or `None` if `digest` is no SHA-256 in hex.
pub(crate) fn of_eoserv(salt: &[u8], account: &str, digest: &str) -> Option<String> {
    let digest = hex::decode(digest).ok().filter(|bytes| bytes.len() == Sha256::output_size())?;
    Some(format!("{EOSERV}{}${}", prefix(salt, account), hex::encode(digest)))
}

/// Returns our form of an etheos hash, or `None` if `hash` is not bcrypt's or costs too much.
pub(crate) fn of_etheos(salt: &[u8], account: &str, hash: &str) -> Option<String> {
    is_affordable_bcrypt(hash).then(|| format!("{ETHEOS}{}{hash}", prefix(salt, account)))
}

/// Marks one of those two forms as a hash that was made with EOSERV's `SeoseCompat` on.
pub(crate) fn with_seose(key: &[u8], stored: &str) -> String {
    format!("{SEOSE}{}{stored}", hex::encode(key))
}

fn is_affordable_bcrypt(hash: &str) -> bool {
    hash.parse().is_ok_and(|parts: bcrypt::HashParts| BCRYPT_COSTS.contains(&parts.get_cost()))
}

/// Returns the text that `SeoseCompat` puts in a password's place. Each byte of the key gives the
/// polynomial of one 16-bit CRC, which is written in base 62 with no leading zero.
fn seose(password: &[u8], key: &[u8]) -> Vec<u8> {
    let digits = Vec::from_iter((b'0'..=b'9').chain(b'A'..=b'Z').chain(b'a'..=b'z'));
    let mut text = Vec::new();
    for (index, &byte) in key.iter().enumerate() {
        // The settings have a # where Seose's key has a pound sign.
        let polynomial = ((index + 1) * usize::from(if byte == b'#' { 0xA3 } else { byte })) as u16;
        let shift = |crc: u16, _| if crc < 0x8000 { crc << 1 } else { (crc << 1) ^ polynomial };
        let add = |crc: u16, &byte: &u8| (0..8).fold(crc ^ (u16::from(byte) << 8), shift);
        let crc = usize::from(password.iter().fold(0, add));
        let places = [62 * 62, 62, 1].into_iter().filter(|place| crc >= *place);
        text.extend(places.filter_map(|place| digits.get(crc / place % 62)));
    }
    text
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
    [EOSERV, ETHEOS, SEOSE, REOSERV].iter().any(|form| stored.starts_with(form))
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
    /// A slow check is needed, which [`bcrypt_matches`] makes.
    Bcrypt {
        secret: Vec<u8>,
        hash: String,
    },
}

pub(crate) fn bcrypt_matches(secret: &[u8], hash: &str) -> bool {
    is_affordable_bcrypt(hash) && bcrypt::verify(secret, hash).unwrap_or(false)
}

pub(crate) fn check(password: &str, stored: &str) -> Check {
    let check = if let Some((key, inner)) = split(stored, SEOSE) {
        check_salted(&seose(&text::to_bytes(password), &key), inner)
    } else if let Some((prefix, phc)) = split(stored, REOSERV) {
        let secret = String::from_utf8(prefix).ok().map(|prefix| prefix + password);
        secret.map(|secret| Check::Slow { secret, hash: phc.into() })
    } else if is_imported(stored) {
        check_salted(&text::to_bytes(password), stored)
    } else {
        (stored != LOCKED).then(|| Check::Slow { secret: password.into(), hash: stored.into() })
    };
    check.unwrap_or(Check::Decided(false))
}

/// Checks a hash of EOSERV's or etheos's.
fn check_salted(password: &[u8], stored: &str) -> Option<Check> {
    if let Some((prefix, hash)) = split(stored, ETHEOS) {
        return Some(Check::Bcrypt { secret: [&prefix, password].concat(), hash: hash.into() });
    }
    let (prefix, digest) = split(stored, EOSERV)?;
    let digest = hex::decode(digest.strip_prefix('$')?).ok()?;
    let ours = Sha256::digest([&prefix, password].concat());
    Some(Check::Decided(ours.as_slice().ct_eq(&digest).into()))
}

/// Returns the bytes that follow the name of a form, and the rest from its `$` on.
fn split<'a>(stored: &'a str, form: &str) -> Option<(Vec<u8>, &'a str)> {
    let rest = stored.strip_prefix(form)?;
    let (bytes, rest) = rest.split_at_checked(rest.find('$')?)?;
    Some((hex::decode(bytes).ok()?, rest))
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

    /// Returns what libxcrypt's `crypt` made with a salt that ends in `stuu`, given its last part.
    fn bcrypt_hash(cost: &str, end: &str) -> String {
        format!("$2a${cost}$abcdefghijklmnopqrstuu{end}")
    }

    fn opens(password: &str, stored: &str) -> bool {
        match check(password, stored) {
            Check::Bcrypt { secret, hash } => bcrypt_matches(&secret, &hash),
            other => other == Check::Decided(true),
        }
    }

    #[test]
    fn etheos_hashes_the_same_bytes_with_bcrypt() {
        let hash = bcrypt_hash("04", "bWD1iEFYT6ihuHaTtIBRpLCJfH3A/mC");
        let stored = of_etheos(b"pepper", "Ann", &hash).unwrap();
        assert!(is_imported(&stored) && opens("café€", &stored));
        assert!(!opens("café", &stored) && !opens(&hash, &stored));
    }

    #[test]
    fn bcrypt_ignores_what_follows_72_bytes() {
        let hash = bcrypt_hash("04", "BIVsWcOOsev0npgqDwRk71NM7Ur8Xz6");
        let stored = of_etheos(&[b's'; 63], "ann", &hash).unwrap();
        assert!(opens("secret", &stored) && opens("secret and more", &stored));
        assert!(!opens("secre", &stored));
    }

    #[test]
    fn a_bcrypt_string_that_costs_too_much_is_neither_taken_nor_computed() {
        let hash = |cost| bcrypt_hash(cost, "bWD1iEFYT6ihuHaTtIBRpLCJfH3A/mC");
        let taken =
            ["03", "04", "15", "16"].map(|cost| of_etheos(b"", "ann", &hash(cost)).is_some());
        assert_eq!(taken, [false, true, true, false]);
        assert!(!opens("secret", &format!("{ETHEOS}{}", hash("31"))));
    }

    /// The texts are what EOSERV's own `seose_str_hash` returns.
    #[test]
    fn seoses_hash_is_eoservs() {
        let shipped = b"D4q9_f30da%#q02#)8";
        let text = b"AYy2kqCXk5muFfS57kCUv21wDICG1W2QF9No7JBFhwAxMDTMEQt8WG";
        assert_eq!(seose(b"caf\xe9\x80 1", shipped), text);
        assert_eq!(seose(b"a", b"\x01\x02key"), b"1Z6G8495jQEph");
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
        for stored in [
            LOCKED,
            "$eoserv$",
            "$eoserv$$",
            "$eoserv$zz$00",
            "$reoserv$ff$x",
            "$seose$41",
            "$seose$41$locked$",
            "$etheos$zz$2a$",
        ] {
            for password in ["", stored] {
                assert_eq!(check(password, stored), Check::Decided(false), "{stored}");
            }
        }
    }
}

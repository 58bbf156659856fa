//! Finds the word that a misspelt one was meant to be.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A longer word gets no suggestion, since the cost of a comparison grows with its square.
const MAX_WORD_BYTES: usize = 256;

/// The work that one [`Hints`] may do, in looks for a single slip. That is enough for 2,000 slips
/// among 4,000 names.
const MAX_WORK: usize = 10_000_000;

/// Makes suggestions from lists that grow with the world, until it has done [`MAX_WORK`]. Without
/// that limit, a world full of unknown names would take the square of its size to check. Clones
/// share the limit.
#[derive(Debug, Clone, Default)]
pub(crate) struct Hints {
    work: Arc<AtomicUsize>,
}

impl Hints {
    fn spend(&self, work: usize) {
        self.work.fetch_add(work, Ordering::Relaxed);
    }

    pub fn closest<'a>(
        &self,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        if word.len() > MAX_WORD_BYTES || self.work.load(Ordering::Relaxed) >= MAX_WORK {
            return None;
        }
        let (word, known) = (word.to_lowercase(), Vec::from_iter(known));
        self.spend(known.len());
        let mut buffer = String::new();
        let slips = known.iter().filter(|it| is_one_slip(&word, lower_case(it, &mut buffer)));
        let slips = Vec::from_iter(slips.copied());
        let (candidates, least) = if slips.is_empty() { (known, 0.8) } else { (slips, 0.0) };
        // A measure of likeness costs about as much as one look for each letter of the two words.
        self.spend(candidates.iter().map(|other| word.len() + other.len()).sum());
        let likeness = |other| (strsim::jaro_winkler(&word, lower_case(other, &mut buffer)), other);
        let scored = candidates.into_iter().map(likeness);
        let (score, best) =
            scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        (score >= least).then_some(best)
    }

    /// Returns `; did you mean "x"?` when one of `known` is close to `word`.
    pub fn suggestion<'a>(
        &self,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<String> {
        self.closest(word, known).map(|best| format!("; did you mean {best:?}?"))
    }
}

fn lower_case<'b>(word: &str, buffer: &'b mut String) -> &'b str {
    if word.is_ascii() {
        word.clone_into(buffer);
        buffer.make_ascii_lowercase();
    } else {
        *buffer = word.to_lowercase();
    }
    buffer
}

/// Says whether two words differ by at most one letter that is added, left out or changed, or by
/// two neighbours that are swapped.
fn is_one_slip(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.chars(), b.chars());
    loop {
        let (whole_a, whole_b) = (a.as_str(), b.as_str());
        let (x, y) = (a.next(), b.next());
        if x != y || x.is_none() {
            return a.as_str() == b.as_str()
                || a.as_str() == whole_b
                || whole_a == b.as_str()
                || a.next() == y && b.next() == x && a.as_str() == b.as_str();
        }
    }
}

/// Finds the closest word in a short list, or for a single question.
pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    Hints::default().closest(word, known)
}

/// Makes a [suggestion](Hints::suggestion) from a short list, or for a single question.
pub(crate) fn suggestion<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    Hints::default().suggestion(word, known)
}

/// Returns a suggestion, or nothing if no known word is close.
pub(crate) fn hint<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    suggestion(word, known).unwrap_or_default()
}

/// Returns a suggestion, or the whole list of known words if none is close.
pub(crate) fn choices(word: &str, known: &[&str]) -> String {
    suggestion(word, known.iter().copied())
        .unwrap_or_else(|| format!("; use one of: {}", known.join(", ")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn one_slip_is_an_edit_distance_of_one(a in "[abé]{0,4}", b in "[abé]{0,4}") {
            prop_assert_eq!(is_one_slip(&a, &b), strsim::damerau_levenshtein(&a, &b) <= 1);
        }
    }

    #[test]
    fn one_slip_beats_a_likeness_and_a_long_word_gets_nothing() {
        assert_eq!(closest("RAT", ["Rather", "Bat"]), Some("Bat"));
        assert_eq!(closest("RAT", ["Rather", "Wolf"]), Some("Rather"));
        assert_eq!(closest("RAT", ["Wolf"]), None);
        let long = "a".repeat(MAX_WORD_BYTES + 1);
        assert_eq!(closest(&long, [long.as_str()]), None);
    }

    #[test]
    fn a_list_is_not_read_once_the_limit_is_reached() {
        let hints = Hints::default();
        hints.spend(MAX_WORK - 1);
        assert_eq!(hints.closest("Rta", ["Rat"]), Some("Rat"));
        assert_eq!(hints.closest("Rta", std::iter::from_fn(|| panic!("it was read"))), None);
    }

    #[test]
    fn a_slip_costs_one_look_at_each_name() {
        let (hints, names) =
            (Hints::default(), Vec::from_iter((0..2000).map(|n| format!("Axe {n}"))));
        assert_eq!(hints.closest("Aex 1234", names.iter().map(String::as_str)), Some("Axe 1234"));
        assert_eq!(hints.work.load(Ordering::Relaxed), 2000 + 2 * "Axe 1234".len());
    }
}

//! The counts and shares that a scenario expects, such as `at least 3` or `between 20% and 30%`.

use std::fmt;

use super::words::{Read, Words};

/// A number, or a share in percent, that must lie between two ends, which are included.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds {
    least: f64,
    most: f64,
    pub is_a_share: bool,
}

fn read_end(words: &mut Words<'_>) -> Read<(f64, bool)> {
    let Some(percent) = words.peek().and_then(|word| word.text.strip_suffix('%')) else {
        return Ok((words.number()?.into(), false));
    };
    let text = words.next()?.text;
    let share = percent.parse().ok().filter(|share| (0.0..=100.0).contains(share));
    Ok((share.ok_or(format!("{text:?} is not a share from 0% to 100%, such as 2.5%"))?, true))
}

impl Bounds {
    /// Reads a count or a share. At the end of the line it gives `at least 1`.
    pub fn read(words: &mut Words<'_>) -> Read<Self> {
        let ((least, is_a_share), most) = if words.rest.is_empty() {
            ((1.0, false), f64::INFINITY)
        } else if words.take(&["at", "least"]) {
            (read_end(words)?, f64::INFINITY)
        } else if words.take(&["at", "most"]) {
            let (most, is_a_share) = read_end(words)?;
            ((f64::NEG_INFINITY, is_a_share), most)
        } else if words.take(&["between"]) {
            let first = read_end(words)?;
            words.require("and")?;
            let (most, is_a_share) = read_end(words)?;
            if first.1 != is_a_share {
                return Err("write both ends with a % sign, or neither".into());
            }
            (first, most)
        } else {
            let forms = "or else write `at least N`, `at most N` or `between N and M`";
            let exact = read_end(words).map_err(|cause| format!("{cause}; {forms}"))?;
            if exact.1 && ![0.0, 100.0].contains(&exact.0) {
                return Err("dice seldom give an exact share; write `at least` or `between`".into());
            }
            (exact, exact.0)
        };
        if least > most {
            return Err("write the lower end first".into());
        }
        Ok(Self { least, most, is_a_share })
    }

    pub fn read_count(words: &mut Words<'_>) -> Read<Self> {
        let bounds = Some(Self::read(words)?).filter(|bounds| !bounds.is_a_share);
        bounds.ok_or("this is a count, so it takes no % sign".into())
    }

    /// Reads a count that cannot be left out.
    pub fn read_value(words: &mut Words<'_>) -> Read<Self> {
        if words.rest.is_empty() {
            words.next()?;
        }
        Self::read_count(words)
    }

    /// Reads how often something must succeed.
    pub fn read_rate(words: &mut Words<'_>) -> Read<Self> {
        let bounds = Some(Self::read(words)?).filter(|bounds| bounds.is_a_share);
        words.take(&["of", "the", "time"]);
        bounds.ok_or("write a share with its % sign, such as `at least 80%`".into())
    }

    pub fn has(self, count: i64) -> bool {
        (self.least..=self.most).contains(&(count as f64))
    }

    /// Returns whether `count` is in bounds, as a share of `total` if the bounds are of a share.
    /// No share of nothing is.
    pub fn has_part(self, count: i64, total: i64) -> bool {
        match self.is_a_share {
            true => (self.least..=self.most).contains(&percent(count, total)),
            false => self.has(count),
        }
    }
}

fn percent(count: i64, total: i64) -> f64 {
    (100 * count) as f64 / total as f64
}

/// Writes a part of a whole, such as "3 of 8 kills (37.5%)".
pub(super) fn part(count: i64, total: i64, plural: &str) -> String {
    match total {
        0 => format!("{count} of 0 {plural}"),
        _ => {
            let share = (100.0 * percent(count, total)).round() / 100.0;
            format!("{count} of {total} {plural} ({share}%)")
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { least, most, .. }, unit) = (self, if self.is_a_share { "%" } else { "" });
        match (least.is_finite(), most.is_finite()) {
            (false, _) => write!(f, "at most {most}{unit}"),
            (_, false) => write!(f, "at least {least}{unit}"),
            _ if least == most => write!(f, "{least}{unit}"),
            _ => write!(f, "between {least}{unit} and {most}{unit}"),
        }
    }
}

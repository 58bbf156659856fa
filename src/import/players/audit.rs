//! Collects the faults of an import of players, and checks that everything is accounted for.

use std::collections::BTreeMap;

use crate::content::report::{Place, Report};
use crate::store::import::{Count, Quantity};

/// The database is refused after this many warnings and errors.
const MAX_FAULTS: usize = 100_000;

/// This is wide enough for any sum of 64-bit amounts.
pub(super) type Sum = i128;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Total {
    pub key: &'static str,
    pub source: Sum,
    /// The amount that was not imported. Everything counted here has had a warning.
    pub left_out: Sum,
    pub imported: Sum,
}

#[derive(Debug, Default)]
pub(super) struct Audit {
    /// The file that is being read.
    pub place: Place,
    pub report: Report,
    /// The tables and columns that nothing reads.
    pub unused: Vec<String>,
    source: BTreeMap<Quantity, Sum>,
    left_out: BTreeMap<Quantity, Sum>,
}

impl Audit {
    pub fn warn(&mut self, fault: String) {
        if self.has_room() {
            self.report.warn(self.place.clone(), fault);
        }
    }

    pub fn error(&mut self, fault: String) {
        if self.has_room() {
            self.report.error(self.place.clone(), fault);
        }
    }

    /// Warns that the old server may still be running, since `sign`.
    pub fn warn_of_use(&mut self, sign: &str) {
        self.warn(format!(
            "the old server may still be running, since {sign}; if so, stop it and import again, \
             or what it has not saved yet is lost"
        ));
    }

    fn has_room(&mut self) -> bool {
        let faults = self.report.warnings.len() + self.report.errors.len();
        if faults == MAX_FAULTS {
            self.report.error(self.place.clone(), format!("it has over {MAX_FAULTS} faults"));
        }
        faults < MAX_FAULTS
    }

    /// Counts what the old database holds. An amount below 0 counts as nothing.
    pub fn found(&mut self, quantity: Quantity, amount: impl Into<Sum>) {
        *self.source.entry(quantity).or_default() += amount.into().max(0);
    }

    /// Counts what is not imported. The caller gives the warning.
    pub fn left_out(&mut self, quantity: Quantity, amount: impl Into<Sum>) {
        *self.left_out.entry(quantity).or_default() += amount.into().max(0);
    }

    /// Compares what was found with the `counts` of the new database. A difference is an error.
    pub fn compare(&mut self, counts: Vec<Count>) -> Vec<Total> {
        let mut totals = Vec::new();
        for Count { quantity, key, amount } in counts {
            let imported = Sum::from(amount);
            let [source, left_out] = [&self.source, &self.left_out]
                .map(|sums| sums.get(&quantity).copied().unwrap_or(0));
            if source - left_out != imported {
                self.error(format!(
                    "its {key} come to {source}, less {left_out} left out, but the new database \
                     has {imported}; please report this as a bug"
                ));
            }
            totals.push(Total { key, source, left_out, imported });
        }
        totals
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::settings::Database;

    #[tokio::test]
    async fn a_difference_with_no_reason_given_is_an_error() {
        let mut audit = Audit::default();
        audit.found(Quantity::BankGold, 5);
        audit.left_out(Quantity::BankGold, 5);
        audit.found(Quantity::Spells, 2);
        audit.left_out(Quantity::Spells, 1);
        audit.compare(crate::store::import::count(&Database::Memory).await.unwrap());
        let [error] = &audit.report.errors[..] else { panic!("{:?}", audit.report) };
        assert!(error.message.starts_with("its spells come to 2, less 1 left out"), "{error}");
    }

    #[test]
    fn too_many_warnings_become_one_error() {
        let mut audit = Audit::default();
        (0..MAX_FAULTS + 5).for_each(|_| audit.warn(String::new()));
        assert_eq!((audit.report.warnings.len(), audit.report.errors.len()), (MAX_FAULTS, 1));
    }
}

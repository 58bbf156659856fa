//! Works out one change for many entries, such as 10% more HP.

use serde::Deserialize;
use serde_json::Value;

use super::kinds::Control;
use super::{Fields, Kind, Refusal};
use crate::content::report::choices;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BulkChange {
    key: String,
    how: How,
    value: Value,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum How {
    Set,
    Add,
    Percent,
}

/// Applies changes in order, and returns the keys that end up different. A removed key is null.
pub(crate) fn bulk_edit(
    kind: &Kind,
    old: &Fields,
    changes: &[BulkChange],
) -> Result<Fields, Refusal> {
    let mut new = Fields::new();
    for BulkChange { key, how, value } in changes {
        let fields = || kind.fields().filter(|field| field.key != "name");
        let Some(field) = fields().find(|field| field.key == key) else {
            let hint = choices(key, &Vec::from_iter(fields().map(|field| field.key)));
            return Err(Refusal::Impossible(format!("{key:?} cannot be changed for many{hint}")));
        };
        if *how == How::Set {
            new.insert(key.clone(), value.clone());
            continue;
        }
        if field.control != Control::Number {
            return Err(Refusal::Impossible(format!(
                "{key} is not a number, so it can only be set"
            )));
        }
        let cause = || Refusal::Impossible(format!("{key} must change by a number, not {value}"));
        let change = value.as_f64().ok_or_else(cause)?;
        // A key that is left out and does not count as 0 follows a setting, and goes on doing so.
        let now = new.get(key).or(old.get(key)).filter(|it| !it.is_null());
        let Some(now) = now.map_or((field.hint == "0").then_some(0.0), Value::as_f64) else {
            continue;
        };
        let exact = if *how == How::Add { now + change } else { now * (100.0 + change) / 100.0 };
        let result =
            if field.has_decimals { (exact * 1000.0).round() / 1000.0 } else { exact.round() };
        if result != now {
            let number = if result.fract() == 0.0 { (result as i64).into() } else { result.into() };
            new.insert(key.clone(), number);
        }
    }
    new.retain(|key, value| old.get(key).unwrap_or(&Value::Null) != value);
    Ok(new)
}

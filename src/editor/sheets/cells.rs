//! Escapes cells so that they do not run as formulas, and reads cells as spreadsheets write them.

/// Returns each offset at which a cell may begin, last first, with the text from there on. A
/// spreadsheet may split at a different delimiter than the file uses.
fn starts(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let marks = text.rmatch_indices([',', ';', '\t', '\n']).map(|(at, _)| at + 1);
    marks.chain([0]).map(|at| (at, text.split_at(at).1))
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', '"', ' ']).starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Whether a cell is what a spreadsheet saves for a formula that failed, such as `#NAME?` in any
/// language.
pub(super) fn is_error_value(cell: &str) -> bool {
    let is_shouted =
        cell.starts_with('#') && !cell.contains(|c: char| c.is_lowercase() || c == ' ');
    is_shouted && cell.ends_with(['!', '?'])
        || ["#N/A", "#NV"].contains(&cell)
        || cell.starts_with("Err:5")
}

/// Puts an apostrophe before anything that a spreadsheet would run as a formula.
pub(super) fn guard(text: &str) -> String {
    let mut guarded = text.to_owned();
    for (at, _) in starts(text).filter(|(_, cell)| is_formula(cell)) {
        guarded.insert(at, '\'');
    }
    guarded
}

pub(super) fn unguard(text: &str) -> String {
    let is_guarded = |cell: &str| cell.strip_prefix('\'').is_some_and(is_formula);
    let mut plain = text.to_owned();
    for (at, _) in starts(text).filter(|(_, cell)| is_guarded(cell)) {
        plain.remove(at);
    }
    plain
}

/// Reads a whole number. With `has_commas`, the file is split by commas, so its numbers have a
/// decimal point.
pub(super) fn whole_number(cell: &str, has_commas: bool) -> Result<i64, String> {
    let wrong = || format!("must be a whole number, not {cell:?}");
    let (sign, digits) =
        cell.strip_prefix('-').map_or((1, cell.trim_start_matches('+')), |rest| (-1, rest));
    let mark = digits.chars().find(|c| !c.is_ascii_digit());
    let groups: Vec<&str> = digits.split(|c| Some(c) == mark).collect();
    let is_grouped = groups
        .first()
        .is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.iter().skip(1).all(|group| group.len() == 3);
    let plain = match (mark, &groups[..]) {
        (None, _) => digits.into(),
        (Some(' ' | '\u{a0}' | '\u{202f}' | '\'' | '’'), _) | (Some('.' | ','), [_, _, _, ..])
            if is_grouped =>
        {
            groups.concat()
        }
        (Some(','), _) if is_grouped && has_commas => groups.concat(),
        (Some('.' | ','), _) if is_grouped => {
            return Err(format!(
                "is {cell:?}, which may be thousands or a decimal; write it with digits alone"
            ));
        }
        (Some('.' | ','), [whole, zeros]) if zeros.bytes().all(|digit| digit == b'0') => {
            (*whole).into()
        }
        _ => return Err(wrong()),
    };
    let number =
        plain.parse::<u32>().ok().filter(|_| plain.bytes().all(|byte| byte.is_ascii_digit()));
    number.map(|number| sign * i64::from(number)).ok_or_else(wrong)
}

/// Reads a chance from 0 to 1. With `is_percent`, a bare number is a percentage.
pub(super) fn chance(cell: &str, is_percent: bool) -> Result<f64, String> {
    // No chance is above 100, so a comma is never for thousands.
    let number =
        |text: &str| text.trim().replace(',', ".").parse::<f64>().ok().filter(|n| n.is_finite());
    let plain = with_plain_spaces(cell).to_lowercase();
    let fraction = plain.split_once('/').or(plain.split_once(" in "));
    let found = match (cell.strip_suffix('%'), fraction) {
        (Some(percent), _) => number(percent).map(|percent| percent / 100.0),
        (_, Some((part, whole))) => {
            let [part, whole] = [part, whole]
                .map(|text| text.trim().parse::<u32>().ok().filter(|_| !text.starts_with('0')));
            part.zip(whole).map(|(part, whole)| f64::from(part) / f64::from(whole))
        }
        _ if is_percent => number(cell).map(|percent| percent / 100.0),
        _ if number(cell).is_some() => {
            return Err(format!(
                "is {cell:?}, which may be a share or a percentage; add a % sign, or name the column with _percent"
            ));
        }
        _ => None,
    };
    match found {
        Some(chance) if (0.0..=1.0).contains(&chance) => Ok(chance),
        Some(_) => Err(format!("must be from 0% to 100%, not {cell:?}")),
        None => Err(format!(
            "must be a percentage such as 2.5, or odds such as 1 in 40, not {cell:?}; spreadsheets turn some numbers into dates"
        )),
    }
}

/// Compares chances, ignoring the digits that a spreadsheet does not show. Those are far too small
/// to affect a roll.
pub(super) fn is_same_chance(a: Option<f64>, b: Option<f64>) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() < 1e-8 && (a == 0.0) == (b == 0.0))
}

/// Replaces no-break spaces with plain ones. Text copied from a web page has them, and they look
/// the same.
pub(super) fn with_plain_spaces(text: &str) -> String {
    text.replace('\u{a0}', " ")
}

pub(super) fn flag(cell: &str) -> Result<bool, String> {
    match cell.to_lowercase().as_str() {
        "yes" | "y" | "true" | "1" => Ok(true),
        "no" | "n" | "false" | "0" => Ok(false),
        _ => Err(format!("must be yes or no, not {cell:?}")),
    }
}

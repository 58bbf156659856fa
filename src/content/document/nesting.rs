//! Measures how deep a TOML text nests, before any tree is built from it.
//!
//! The `toml` crate limits brackets and dotted keys separately. Combined, they can still nest
//! thousands deep, and code that walks such a tree overflows the stack.

use toml_parser::parser::{Event, EventKind, RecursionGuard, parse_document};
use toml_parser::{Source, Span};

/// The highest value of `limits.content_nesting`, and the limit for TOML that is not content.
pub(crate) const MAX_NESTING: usize = 64;

/// Refuses text that nests over `most` levels, with the line and the cause. Each key and each list
/// on the way to a value is a level.
pub(crate) fn check_nesting(text: &str, most: usize) -> Result<(), (usize, String)> {
    let Some(span) = first_beyond(text, most) else { return Ok(()) };
    let line = 1 + text.bytes().take(span.start()).filter(|byte| *byte == b'\n').count();
    let cause = match most {
        // A row of a grid that has lost its quotes reads as many empty keys.
        _ if span.is_empty() => "not valid TOML: a key is missing".into(),
        MAX_NESTING => format!(
            "keys and lists nest over {most} deep here, the most that limits.content_nesting can be"
        ),
        _ => format!(
            "keys and lists nest over {most} deep here; flatten them, or raise limits.content_nesting"
        ),
    };
    Err((line, cause))
}

fn first_beyond(text: &str, most: usize) -> Option<Span> {
    // `section` is the depth of the last [header], and `open` has the depth within each open
    // bracket.
    let (mut section, mut open) = (0, Vec::new());
    let (mut depth, mut found) = (0, None);
    let mut follow = |event: Event| {
        match event.kind() {
            EventKind::StdTableOpen => depth = 0,
            EventKind::ArrayTableOpen => depth = 1,
            EventKind::StdTableClose | EventKind::ArrayTableClose => section = depth,
            EventKind::SimpleKey => depth += 1,
            EventKind::InlineTableOpen => open.push(depth),
            EventKind::ArrayOpen => {
                depth += 1;
                open.push(depth);
            }
            EventKind::InlineTableClose | EventKind::ArrayClose => {
                open.pop();
                depth = open.last().copied().unwrap_or(section);
            }
            EventKind::Scalar => depth = open.last().copied().unwrap_or(section),
            EventKind::Newline if open.is_empty() => depth = section,
            _ => {}
        }
        found = found.or((depth > most).then_some(event.span()));
    };
    let mut guarded = RecursionGuard::new(&mut follow, MAX_NESTING as u32 + 1);
    parse_document(&Source::new(text).lex().into_vec(), &mut guarded, &mut ());
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_and_each_list_on_the_way_to_a_value_is_a_level() {
        for (text, depth) in [
            ("a = 1.5\nb = '[[[' # [[[", 1),
            ("a.b.'c.d' = 1", 3),
            ("[a.b]\nc = 1\n[d]\ne = 1", 3),
            ("[[a]]\nb = [[1], [2],\n[3]]\nc = 1", 5),
            ("a = { b = 1, c = {}, d = { e = 1 }, f = 1 }", 3),
            ("npc = [{ drops = [{ amount = [1, 2] }, { amount = 1 }] }]", 6),
        ] {
            assert_eq!(
                (1..).find(|most| check_nesting(text, *most).is_ok()),
                Some(depth),
                "{text}"
            );
        }
    }

    #[test]
    fn a_row_of_a_grid_without_its_quotes_is_bad_syntax() {
        let fault = check_nesting("grid =\n....................\n", 16);
        assert_eq!(fault, Err((2, "not valid TOML: a key is missing".into())));
    }
}

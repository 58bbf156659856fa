//! Marks a script that cannot run as `disabled`, which is how an import keeps it.

use bytes::Bytes;

use super::compile::{compile, is_marked_disabled};
use crate::content::files::{decode_text, encode_like};

const MARK: &str = " disabled /* by the import; tilekeep check says why */";

/// How many opening braces are tried in the search for the main block's brace.
const MAX_TRIES: usize = 20;

/// Marks a faulty script as `disabled`, keeping its encoding and its line numbers. A sound script
/// is returned unchanged.
pub(crate) fn disable_if_faulty(file: Bytes) -> Bytes {
    let script = decode_text(&file);
    let (_, findings) = compile(0, &script);
    if findings.faults.is_empty() || findings.is_marked_disabled {
        return file;
    }
    // Let the parser check each attempt, since a brace may be in a comment, a text or a state.
    let mut tries = script.match_indices('{').take(MAX_TRIES).map(|(offset, brace)| {
        let (before, after) = script.split_at(offset + brace.len());
        [before, MARK, after].concat()
    });
    let marked = tries.find(|marked| is_marked_disabled(marked));
    encode_like(&file, &marked.unwrap_or_else(|| format!("main {{{MARK} }} {script}")))
}

//! Writes verdicts as the JUnit XML that CI systems show.

/// One test, which passed unless it has a failure.
pub(super) struct Case {
    /// The group of the test, such as its file.
    pub class: String,
    pub name: String,
    /// The first line is the failure's summary.
    pub failure: Option<String>,
}

/// Escapes text for an element or an attribute. Characters that XML cannot hold are replaced.
fn escape(text: &str) -> String {
    let escape_one = |c: char| match c {
        '&' | '<' | '>' | '"' | '\'' => format!("&#{};", u32::from(c)),
        '\n' => c.into(),
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => "?".into(),
        _ => c.into(),
    };
    text.chars().map(escape_one).collect()
}

pub(super) fn document(cases: &[Case]) -> String {
    let failures = cases.iter().filter(|case| case.failure.is_some()).count();
    let counts = format!(r#"tests="{}" failures="{failures}" errors="0""#, cases.len());
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite name=\"tilekeep\" {counts}>\n"
    );
    for Case { class, name, failure } in cases {
        xml += &format!(r#"    <testcase classname="{}" name="{}""#, escape(class), escape(name));
        xml += &failure.as_deref().map_or("/>\n".into(), |failure| {
            let [summary, text] = [failure.lines().next().unwrap_or_default(), failure].map(escape);
            format!(">\n      <failure message=\"{summary}\">{text}</failure>\n    </testcase>\n")
        });
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

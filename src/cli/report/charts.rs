//! The page's charts, in SVG.

use super::page::{element, text};
use crate::report::words::{roots, sections};
use crate::report::{Level, Report, figure};

const WIDTH: f64 = 860.0;
/// The edges of a line chart's plot.
const LEFT: f64 = 70.0;
const RIGHT: f64 = 840.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 170.0;

fn chart(caption: &str, height: f64, shapes: &str) -> String {
    let svg = element(
        &format!(r#"svg role=img viewBox="0 0 {WIDTH} {height}""#),
        &(text("title", caption) + shapes),
    );
    element("figure", &(text("figcaption", caption) + &svg))
}

fn label(x: f64, y: f64, anchor: &str, words: &str) -> String {
    text(&format!("text x={x:.1} y={y:.1} text-anchor={anchor}"), words)
}

fn rectangle(class: &str, [x, y, width, height]: [f64; 4]) -> String {
    element(
        &format!("rect class={class} x={x:.1} y={y:.1} width={width:.1} height={height:.1}"),
        "",
    )
}

/// Draws a bar for each kind of finding.
pub(super) fn findings(report: &Report) -> String {
    let Some(most) = sections(report).map(|(_, all)| all.len()).max() else { return String::new() };
    let (mut shapes, mut y, left) = (String::new(), 0.0, 290.0);
    for (heading, findings) in sections(report) {
        let [all, roots] = [findings.len(), roots(findings)];
        let [whole, root] = [all, roots].map(|count| 420.0 * count as f64 / most as f64);
        shapes += &label(left - 10.0, y + 15.0, "end", heading);
        shapes += &(rectangle("follows", [left, y, whole, 20.0])
            + &rectangle("root", [left, y, root, 20.0]));
        shapes +=
            &label(left + whole + 8.0, y + 15.0, "start", &format!("{all} ({roots} at the root)"));
        y += 26.0;
    }
    chart("Findings by kind", y, &shapes)
}

pub(super) fn levels(report: &Report) -> String {
    let experience = |it: &Level| Some(it.by_experience.first()?.experience_per_minute);
    let gold = |it: &Level| Some(it.by_gold.first()?.gold_per_minute);
    [
        by_level(report, "The most experience a minute", experience),
        by_level(report, "The most gold a minute", gold),
        by_level(report, "Hours to the next level", |it| it.hours),
    ]
    .concat()
}

/// Draws a figure against the level, on a scale of powers of ten.
fn by_level(report: &Report, caption: &str, value: fn(&Level) -> Option<f64>) -> String {
    let powers = report.levels.iter().filter_map(value).map(f64::log10);
    let Some((low, high)) = powers.clone().reduce(f64::min).zip(powers.reduce(f64::max)) else {
        return String::new();
    };
    let (low, high, levels) = (low.floor(), high.floor() + 1.0, report.levels.len());
    let x = |level: i32| LEFT + (RIGHT - LEFT) * f64::from(level) / levels as f64;
    let y = |power: f64| BOTTOM - (BOTTOM - TOP) * (power - low) / (high - low);

    let mut shapes = String::new();
    for &[first, last] in &report.barren_levels {
        shapes += &rectangle("barren", [x(first), TOP, x(last + 1) - x(first), BOTTOM - TOP]);
    }
    for power in (low as i32..=high as i32).map(f64::from) {
        shapes += &rectangle("grid", [LEFT, y(power), RIGHT - LEFT, 1.0]);
        shapes += &label(LEFT - 8.0, y(power) + 4.0, "end", &figure(10_f64.powf(power)));
    }
    let gap = [1, 2, 5, 10].into_iter().find(|gap| levels / gap <= 15).unwrap_or(25);
    for level in (0..levels as i32).step_by(gap) {
        shapes += &label(x(level), BOTTOM + 18.0, "middle", &level.to_string());
    }
    let (mut path, mut pen) = (String::new(), 'M');
    for level in &report.levels {
        let height = value(level).map(|value| y(value.log10()));
        path.extend(
            height.map(|y| format!("{pen}{:.1} {y:.1}H{:.1}", x(level.level), x(level.level + 1))),
        );
        pen = if height.is_some() { 'L' } else { 'M' };
    }
    shapes += &element(&format!(r#"path d="{path}""#), "");
    let shading = if report.barren_levels.is_empty() {
        ""
    } else {
        "; shaded where nothing is worth fighting"
    };
    chart(&format!("{caption}, by level{shading}"), BOTTOM + 25.0, &shapes)
}

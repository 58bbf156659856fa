//! Imports run one way, in the orders that `docs/architecture.md` gives.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Returns the modules of the table under a heading of the page, from top to bottom.
fn documented_order(heading: &str) -> Vec<String> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let (_, section) = page.split_once(heading).unwrap();
    let lines = section.lines().skip_while(|line| !line.starts_with("| `"));
    let rows = lines.take_while(|line| line.starts_with("| `"));
    rows.map(|row| row.split('`').nth(1).unwrap().into()).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn name_of(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

/// Returns each Rust file at or under a path with its code, less tests and comments.
fn product_code(path: PathBuf) -> Vec<(PathBuf, String)> {
    if name_of(&path).ends_with("tests") {
        return Vec::new();
    }
    if path.is_dir() {
        return entries(&path).flat_map(product_code).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(&path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    vec![(path, code)]
}

/// Returns the name that follows each `prefix` in the code, or the names in its braces.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let is_a_gap = |c: char| !c.is_alphanumeric() && c != '_';
    let paths = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => Vec::from_iter(group.split('}').next().unwrap().split(',')),
        None => vec![rest],
    });
    paths.filter_map(|path| path.trim().split(is_a_gap).next()).collect()
}

/// Returns each import between the modules of a folder that runs against their order.
fn backward_imports(root_file: &str, prefix: &str, order: &[String]) -> Vec<String> {
    let root_file = Path::new(root_file);
    let (_, root_code) = product_code(root_file.into()).remove(0);
    // What the root exports again counts as a part of the module that defines it.
    let mut places = BTreeMap::new();
    for (place, module) in order.iter().enumerate() {
        let exported = names_after(&root_code, &format!("use self::{module}::"));
        places.extend(exported.into_iter().chain([&**module]).map(|name| (name, place)));
    }
    let mut backward = Vec::new();
    for module in entries(root_file.parent().unwrap()) {
        if ["lib", "main", "mod"].contains(&name_of(&module)) {
            continue;
        }
        let own = order.iter().position(|name| name == name_of(&module));
        let own = own.unwrap_or_else(|| panic!("the page does not list {module:?}"));
        for (file, code) in product_code(module.clone()) {
            let depth = file.strip_prefix(&module).unwrap().iter().count();
            let to_the_root = "super::".repeat(depth + usize::from(name_of(&file) != "mod"));
            let names = [prefix, &to_the_root].map(|prefix| names_after(&code, prefix)).concat();
            let later = names.iter().filter(|name| places.get(*name).is_some_and(|it| *it > own));
            backward.extend(later.map(|name| format!("{} uses {name}", file.display())));
        }
    }
    backward
}

#[test]
fn a_module_uses_only_those_above_it() {
    let order = documented_order("## Modules");
    assert_eq!(backward_imports("src/lib.rs", "crate::", &order), [""; 0]);
}

#[test]
fn a_folder_of_the_rules_uses_only_those_above_it() {
    let order = documented_order("## The rules");
    assert_eq!(backward_imports("src/sim/mod.rs", "crate::sim::", &order), [""; 0]);
}

#[test]
fn the_opposite_order_is_found_to_run_backwards() {
    let order = Vec::from_iter(documented_order("## The rules").into_iter().rev());
    let backward = backward_imports("src/sim/mod.rs", "crate::sim::", &order);
    assert!(backward.contains(&"src/sim/economy/bank/mod.rs uses ledger".into()), "{backward:?}");
}

//! Names the build by its sources, so that a recording can say which rules made it.
//! Debug and release builds of one commit get the same name.

use std::path::Path;
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

/// Adds the sources at or below `path` to the hash.
fn add(path: &Path, hasher: &mut Xxh3) -> io::Result<()> {
    if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| add(path, hasher));
    }
    if path
        .extension()
        .is_some_and(|extension| ["rs", "toml", "lock"].iter().any(|kind| extension == *kind))
    {
        // A checkout on Windows is the same source.
        hasher.update(fs::read_to_string(path)?.replace('\r', "").as_bytes());
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = Xxh3::new();
    add(Path::new("src"), &mut hasher)?;
    // Dice and the bytes that are hashed come from dependencies.
    add(Path::new("Cargo.lock"), &mut hasher)
        .or_else(|_| add(Path::new("Cargo.toml"), &mut hasher))?;
    println!("cargo::rustc-env=TILEKEEP_SOURCES={:08x}", hasher.digest() >> 32);
    // The last three are built into the binary by macros, which cannot watch a folder.
    for path in ["src", "Cargo.lock", "data", "migrations", "tests/scenarios"] {
        println!("cargo::rerun-if-changed={path}");
    }
    // Windows gives the main thread 1 MiB of stack, and the limits on nesting assume Linux's 8.
    match std::env::var("TARGET").unwrap_or_default() {
        target if target.ends_with("windows-msvc") => {
            println!("cargo::rustc-link-arg-bins=/STACK:8388608")
        }
        target if target.ends_with("windows-gnu") => {
            println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608")
        }
        _ => {}
    }
    // Lets `fuzz/` be linted. Setting the flag in RUSTFLAGS would check every dependency again.
    println!("cargo::rerun-if-env-changed=TILEKEEP_LINT_FUZZ");
    if std::env::var_os("TILEKEEP_LINT_FUZZ").is_some() {
        println!("cargo::rustc-cfg=fuzzing");
    }
    Ok(())
}

//! The starter world and the migrations are built in, and Cargo does not watch folders by itself.

fn main() {
    println!("cargo::rerun-if-changed=data");
    println!("cargo::rerun-if-changed=migrations");
}

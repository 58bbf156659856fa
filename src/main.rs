//! The `tilekeep` command.

/// A busy server mostly waits for memory, and this allocator keeps like objects close together.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tilekeep::main()
}

//! The `tilekeep` command.

/// A busy server mostly waits for memory. This allocator keeps a thread's objects close together,
/// and in huge pages where the system has them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tilekeep::main()
}

//! The `tilekeep` command.

fn main() -> std::process::ExitCode {
    tilekeep::main()
}

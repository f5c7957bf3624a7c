//! The `hanoi` command.

fn main() -> std::process::ExitCode {
    hanoi_harness::run_command_line()
}

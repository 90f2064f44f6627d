fn main() -> std::process::ExitCode {
    cutline::run_command_line()
}

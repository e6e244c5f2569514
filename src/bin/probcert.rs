/// Exact arithmetic makes many small allocations. `probcert-verify` keeps the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    probcert::cli::command::main()
}

//! Limits on work. Each is a count, so a verdict is the same on every machine.

/// Steps of one evaluation; arithmetic on long numbers counts as several.
pub const FUEL: u64 = 200_000_000;
/// Outcomes that are enumerated one by one.
pub const OUTCOMES: u64 = 5_000_000;
/// Outcomes so few that listing them is tried before a statistic.
pub const FEW_OUTCOMES: u64 = 64;
/// Outcomes of the draws that are made one by one, each with a statistic of the others.
pub const SINGLED_OUTCOMES: u64 = 10_000;
/// Outcomes of the parents of one draw, where they are listed without their ancestors.
pub const PARENT_OUTCOMES: usize = 4_096;
/// Outcomes of all the draws at one index of a group.
pub const JOINT_OUTCOMES: usize = 100_000;
/// Combinations of counts, reached or not, whose law is found as a power of one polynomial.
pub const LATTICE: usize = 1 << 24;
/// New states that one step of a sum over a statistic may try.
pub const TRANSITIONS: usize = 1_500_000;
/// Machine words that a sum over a statistic may hold.
pub const STATISTIC_WORDS: u64 = 40_000_000;
/// Episodes of an MDP that are listed one by one.
pub const EPISODES: u64 = 100_000;
/// Nodes that are worked out for one mean over episodes that are not listed.
pub const DIAGRAM_NODES: u64 = 2_000_000;
/// Entries of one table, set or tuple.
pub const ENTRIES: usize = 2_000_000;
/// Nesting of an evaluation, through definitions and recursion.
pub const EVALUATION_DEPTH: usize = 10_000;
/// Nesting of a definition once everything in it is unfolded, and of a value.
pub const UNFOLDED_DEPTH: usize = 2_000;
/// Nodes of one term.
pub const TERM_SIZE: usize = 5_000_000;
/// Subterms inspected for one side condition.
pub const INSPECTIONS: u64 = 2_000_000;
/// Hypotheses of a theory or of a statement, variables in scope, and conditions that a context keeps.
pub const CONTEXT: usize = 500;
/// Derivatives within one another.
pub const GRADIENTS: usize = 8;
/// Numbers other than plain rationals in one fold, or in a given table that is evaluated.
pub const SYMBOLS: usize = 250_000;
/// Steps, over all times, that the episodes of an MDP may take.
pub const TIMED_STEPS: usize = 500_000;
/// Bits in the denominator of a solution of Bellman equations, times the states. The numerators
/// that a solution derives may have twice as many.
pub const SOLUTION_BITS: u64 = 1 << 30;
pub const DECLARATIONS: usize = 10_000;
pub const FILE_BYTES: u64 = 256 << 20;
/// [`tokens`] of one term, and of a claim file with all that it names. Reading one takes up to 400 bytes.
pub const TERM_TOKENS: usize = 1_500_000;
pub const FILE_TOKENS: usize = 3_000_000;

/// The words, numbers and signs in a text, but for closing brackets and quotation marks.
pub fn tokens(text: &str) -> usize {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let previous = [' '].into_iter().chain(text.chars());
    let starts = |&(c, previous): &(char, char)| {
        if is_word(c) {
            !is_word(previous)
        } else {
            !c.is_whitespace() && !matches!(c, ')' | ']' | '}' | '"')
        }
    };
    text.chars().zip(previous).filter(starts).count()
}

/// Enough for the depths above. Pages are committed only when touched, but `ulimit -v` counts them all.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 256 << 20 } else { 96 << 20 };

/// Runs `work` on a stack of [`STACK_BYTES`], which everything in the kernel assumes.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

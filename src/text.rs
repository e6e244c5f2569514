//! Small changes to text that several parts of the crate make.

/// With LF at the end of each line, where it may have had CRLF or a lone CR.
#[cfg(feature = "prover")]
pub fn with_lf(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// With one space for each run of white space, and none at the ends.
#[cfg(feature = "prover")]
pub fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The digits with a point before the last `places` of them, and zeros in front as needed.
pub fn with_point(digits: &str, places: usize) -> String {
    let mut decimal = format!("{digits:0>0$}", places + 1);
    decimal.insert(decimal.len() - places, '.');
    decimal
}

/// "1 step" or "2 steps".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

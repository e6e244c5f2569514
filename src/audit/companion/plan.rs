//! What to ask the kernel, and which formulas each answer is about.

use indexmap::IndexSet;

use crate::audit::formula::reader::Assertion;
use crate::audit::record::Check;
use crate::diagnostic::Span;

/// A check that awaits its verdict, or needs none.
pub struct Subject {
    pub passage: usize,
    pub check: Check,
    /// Where its formula is in the question.
    pub span: Option<Span>,
    /// The formula is a value, which a row of the companion says something of.
    pub is_value: bool,
}

pub enum Purpose {
    Link {
        assertion: Assertion,
        /// It stands by itself among what is given, so it may be a hypothesis.
        may_be_hypothesis: bool,
        /// The question whether its digits are right if cut off.
        truncated: Option<usize>,
        /// The same question with one of the entry's numbers left open: its name, and the question.
        general: Vec<(String, usize)>,
    },
    Row {
        is_denial: bool,
    },
}

pub struct Task {
    pub question: usize,
    pub purpose: Purpose,
    pub subjects: Vec<Subject>,
}

#[derive(Default)]
pub struct Plan {
    questions: IndexSet<String>,
    pub tasks: Vec<Task>,
    /// What has its verdict without a question.
    pub unasked: Vec<Subject>,
    /// The passage and position of each formula that is only supposed or denied.
    pub unasserted: Vec<(usize, usize)>,
}

impl Plan {
    /// The number of the question, which is asked only once.
    pub fn ask(&mut self, question: String) -> usize {
        self.questions.insert_full(question).0
    }

    pub fn asked(&self) -> Vec<&str> {
        self.questions.iter().map(String::as_str).collect()
    }
}

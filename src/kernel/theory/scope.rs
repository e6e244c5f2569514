//! Well-formed terms: every name is declared, and no binder hides another name.

use super::{Meaning, Theory};
use crate::kernel::error::{ProofFault, Result, ScopeFault, brief, require, too_large};
use crate::kernel::limits;
use crate::kernel::statement::Statement;
use crate::kernel::term::{Fold, Head, MAX_DEPTH, Name, Op, Term, is_reserved, is_word};

pub(super) fn check_count(count: usize, what: &str) -> Result<()> {
    if count > limits::CONTEXT { too_large(format!("more than {} {what}", limits::CONTEXT)) } else { Ok(()) }
}

impl Theory {
    /// Whether a variable may not have this name.
    pub fn is_taken(&self, name: &str) -> bool {
        self.names.contains(name) || is_reserved(name)
    }

    /// Adds a new variable to those in scope.
    pub fn bind_name(&self, name: &Name, variables: &mut Vec<Name>) -> Result<()> {
        require(is_word(name), ScopeFault::Illegal(name.clone()))?;
        require(!self.is_taken(name) && !variables.contains(name), ScopeFault::Taken(name.clone()))?;
        variables.push(name.clone());
        check_count(variables.len(), "variables in scope")
    }

    pub fn check_size(&self, term: &Term) -> Result<()> {
        if term.depth() > MAX_DEPTH || term.size() > limits::TERM_SIZE {
            return too_large(format!(
                "a term nested over {MAX_DEPTH} deep or with over {} nodes",
                limits::TERM_SIZE
            ));
        }
        Ok(())
    }

    /// A bound on the nesting of the term once every call in it is unfolded, which bounds recursion on it.
    pub(super) fn unfolded_depth(&self, term: &Term) -> Result<usize> {
        let called = if let Head::Call(name) = term.head() { self.entry(name) } else { None };
        let own = 1 + called.map_or(0, |entry| entry.unfolded_depth);
        let mut depth = own;
        for child in term.children() {
            depth = depth.max(own + self.unfolded_depth(child)?);
        }
        if depth > limits::UNFOLDED_DEPTH {
            return too_large(format!("definitions nested more than {} deep", limits::UNFOLDED_DEPTH));
        }
        Ok(depth)
    }

    pub fn check_scope(&self, term: &Term, variables: &[Name]) -> Result<()> {
        self.check_size(term)?;
        self.unfolded_depth(term)?;
        self.check_within(term, &mut variables.to_vec())
    }

    pub fn check_statement(&self, statement: &Statement) -> Result<()> {
        let indices = statement.variables.iter().map(|variable| (&variable.name, Some(&variable.domain)));
        let (variables, _) = self.check_parameters(indices)?;
        check_count(statement.hypotheses.len(), "hypotheses")?;
        require(!statement.parts.is_empty(), ProofFault::Malformed("a statement states nothing".into()))?;
        statement
            .hypotheses
            .iter()
            .chain(&statement.parts)
            .try_for_each(|term| self.check_scope(term, &variables))
    }

    fn check_within(&self, term: &Term, variables: &mut Vec<Name>) -> Result<()> {
        self.check_head(term, variables).map_err(|error| error.at(term))?;
        let outer = variables.len();
        for (index, child) in term.children().iter().enumerate() {
            if let (Head::Fold(_, name), 1) = (term.head(), index) {
                self.bind_name(name, variables)?;
            }
            self.check_within(child, variables)?;
        }
        variables.truncate(outer);
        Ok(())
    }

    fn check_head(&self, term: &Term, variables: &[Name]) -> Result<()> {
        let count = term.children().len();
        let fits = match term.head() {
            Head::Op(op) => op.accepts(count),
            Head::Fold(..) => count == 3,
            Head::Call(name) => count == self.entry(name).ok_or(ScopeFault::Unknown(name.clone()))?.arity(),
            _ => count == 0,
        };
        if !fits {
            return Err(ScopeFault::Arity(brief(term)).into());
        }
        match term.head() {
            Head::Label(name) => require(is_word(name), ScopeFault::Illegal(name.clone())),
            Head::Var(name) => require(variables.contains(name), ScopeFault::Unknown(name.clone())),
            Head::Op(Op::Grad) => self.param_of(term).map(drop),
            Head::Fold(_, name) if self.lists_moving_values(&term.children()[0]) => {
                // A variable is constant beneath grad, which nobody who writes this expects.
                let differentiated =
                    term.children().iter().any(|child| self.places(name, child).beneath_grad);
                require(!differentiated, ScopeFault::Depends("a variable that grad reaches", "a param"))
            }
            _ => Ok(()),
        }
    }

    fn lists_moving_values(&self, domain: &Term) -> bool {
        let domain = self.reveal(domain);
        matches!(
            domain.head(),
            Head::Op(Op::Tuple | Op::Set | Op::Concat | Op::Sorted | Op::Distinct)
                | Head::Fold(Fold::List, _)
        ) && self.uses(domain).params
    }

    /// The param in which a `grad` differentiates; none for the unnamed one of the given policies.
    pub fn param_of(&self, gradient: &Term) -> Result<Option<Term>> {
        match (gradient.children().get(1), &self.params[..]) {
            (Some(param), _) if matches!(self.meaning(param), Some(Meaning::Param(_))) => {
                Ok(Some(param.clone()))
            }
            (None, [only]) => Ok(Some(Term::named(only))),
            (None, []) if self.has_given_policy() => Ok(None),
            _ => Err(ScopeFault::NoParam.into()),
        }
    }
}

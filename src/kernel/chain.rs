//! Proofs: a part of a statement is rewritten, link by link, until it is `true`.

use std::rc::Rc;
use std::sync::Arc;

use super::context::{Context, Shape};
use super::error::{Error, ProofFault, Result, brief, require};
use super::rules::Rule;
use super::statement::Statement;
use super::term::Term;
use super::theory::Theory;

/// One local rewrite that the kernel has checked.
#[derive(Clone, Debug)]
pub struct Link {
    pub rule: Rule,
    /// The rule takes `after` to `before`.
    pub reversed: bool,
    /// Child indices, from the top of the term.
    pub position: Vec<usize>,
    pub before: Term,
    pub after: Term,
}

/// A condition that, within the statement's hypotheses, is equal to the part that it started as, or
/// after a `guard` implies it.
pub struct Chain<'t> {
    statement: Statement,
    part: usize,
    context: Rc<Context<'t>>,
    term: Term,
    links: Vec<Link>,
    /// The term before each link.
    history: Vec<Term>,
    /// Why the part itself was not shown to be defined. Then the first link must be a `guard`.
    doubt: Option<Error>,
}

/// A statement that has been proved. It may still be vacuous.
#[derive(Debug)]
pub struct Theorem {
    theory: Arc<Theory>,
    statement: Statement,
    chains: Vec<Vec<Link>>,
}

impl<'t> Chain<'t> {
    /// Checks that the part is a defined condition.
    pub fn start(theory: &'t Theory, statement: &Statement, part: usize) -> Result<Self> {
        let chain = Chain::start_in_doubt(theory, statement, part)?;
        chain.doubt.clone().map_or(Ok(chain), Err)
    }

    /// Leaves it to a first `guard` to show that the part is defined, if that is not plain.
    pub fn start_in_doubt(theory: &'t Theory, statement: &Statement, part: usize) -> Result<Self> {
        let context = Context::of(theory, statement)?;
        let term = statement.parts.get(part).ok_or(ProofFault::OtherStatement)?.clone();
        let doubt = context.check_condition(&term).err();
        Ok(Chain { statement: statement.clone(), part, context, term, links: vec![], history: vec![], doubt })
    }

    /// Why the current term is not known to be defined.
    fn doubt(&self) -> Option<&Error> {
        self.doubt.as_ref().filter(|_| self.links.is_empty())
    }

    pub fn term(&self) -> &Term {
        &self.term
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    pub(super) fn is_about(&self, theory: &Theory, statement: &Statement, part: usize) -> bool {
        std::ptr::eq(self.context.theory, theory) && self.statement == *statement && self.part == part
    }

    /// Takes back all but the first `length` links.
    pub fn truncate(&mut self, length: usize) {
        if let Some(term) = self.history.get(length) {
            self.term = term.clone();
        }
        self.history.truncate(length);
        self.links.truncate(length);
    }

    /// The subterm at a position and its context.
    pub fn focus(&self, position: &[usize]) -> Result<(Term, Rc<Context<'t>>)> {
        self.context.renew();
        let (mut term, mut context) = (&self.term, self.context.clone());
        for &index in position {
            context = context.child(term, index)?;
            term = &term.children()[index];
        }
        Ok((term.clone(), context))
    }

    /// Applies a rule at a position. A rule that only checks its result needs `after`.
    pub fn rewrite(&mut self, position: &[usize], rule: Rule, after: Option<Term>) -> Result<()> {
        self.extend(position, rule, after, false)
    }

    /// Replaces the subterm by `after`, which the rule takes to it.
    pub fn rewrite_back(&mut self, position: &[usize], rule: Rule, after: Term) -> Result<()> {
        self.extend(position, rule, Some(after), true)
    }

    fn extend(
        &mut self,
        position: &[usize],
        rule: Rule,
        proposed: Option<Term>,
        reversed: bool,
    ) -> Result<()> {
        match (&rule, self.doubt()) {
            // It gives a condition that implies the part, and need not be equal to it.
            (Rule::Guard, _) => {
                require(position.is_empty() && !reversed, ProofFault::NotApplicable("a whole part"))?
            }
            (_, Some(doubt)) => return Err(doubt.clone()),
            _ => {}
        }
        let (before, here) = self.focus(position)?;
        let steady =
            |term: &Term| require(!rule.is_pointwise() || here.is_steady(term), ProofFault::BeneathGrad);
        steady(&before)?;
        let defined = |term: &Term| {
            here.theory.check_scope(term, &here.variables())?;
            steady(term)?;
            if position.is_empty() {
                here.check_condition(term).map(|()| Shape::Truth)
            } else {
                here.shape(term)
            }
        };
        let old = if position.is_empty() { Shape::Truth } else { here.shape(&before)? };
        let (after, new) = match proposed {
            Some(after) => {
                let new = defined(&after)?;
                let (from, to) = if reversed { (&after, &before) } else { (&before, &after) };
                rule.apply(&here, from, Some(to)).map(|_| (after.clone(), new))?
            }
            None => {
                let after = rule.apply(&here, &before, None)?;
                defined(&after).map(|new| (after, new))?
            }
        };
        let is_plain = old.is_number() && new.is_number()
            || old == Shape::Truth && new == Shape::Truth
            || old.is_item() && new.is_item() && rule.applies_to_items();
        let is_broadcast = old.absorbs(&new) && self.is_compared_by_key(position);
        require(rule.is_identity() || is_plain || is_broadcast, ProofFault::ChangesShape)?;
        let term = replaced(&self.term, position, &after);
        here.theory.check_size(&term)?;
        self.history.push(std::mem::replace(&mut self.term, term));
        self.links.push(Link { rule, reversed, position: position.to_vec(), before, after });
        Ok(())
    }

    /// Whether the subterm reaches a comparison only through operators that act key by key. There
    /// a table may give way to a number that equals each entry, or to its keys in another order.
    fn is_compared_by_key(&self, position: &[usize]) -> bool {
        let (mut term, mut by_key) = (&self.term, false);
        for &index in position {
            by_key = term.as_comparison().is_some() || by_key && term.acts_by_key_on(index);
            term = &term.children()[index];
        }
        by_key
    }
}

/// The term with `new` at a position that it has.
pub fn replaced(term: &Term, position: &[usize], new: &Term) -> Term {
    let Some((&index, rest)) = position.split_first() else { return new.clone() };
    let mut children = term.children().to_vec();
    children[index] = replaced(&children[index], rest, new);
    term.with_children(children)
}

impl Theorem {
    /// Takes one finished chain for each part, in order.
    pub fn new(theory: &Arc<Theory>, statement: Statement, chains: Vec<Chain>) -> Result<Arc<Theorem>> {
        require(!chains.is_empty() && chains.len() == statement.parts.len(), ProofFault::OtherStatement)?;
        for (part, chain) in chains.iter().enumerate() {
            require(chain.is_about(theory, &statement, part), ProofFault::OtherStatement)?;
            if !chain.term.is_true() {
                return Err(ProofFault::Unfinished(brief(&chain.term)).into());
            }
        }
        let chains = chains.into_iter().map(|chain| chain.links).collect();
        Ok(Arc::new(Theorem { theory: theory.clone(), statement, chains }))
    }

    pub fn theory(&self) -> &Arc<Theory> {
        &self.theory
    }

    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    pub fn chains(&self) -> &[Vec<Link>] {
        &self.chains
    }
}

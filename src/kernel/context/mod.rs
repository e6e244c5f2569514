//! What is known at a place in a term: the variables in scope and the conditions that lead there.
//! A judgement in a context is about every outcome of positive probability that satisfies it.

mod bounds;
mod holds;
mod infer;
mod recursion;
mod series;
mod shape;
mod signs;
mod structure;
mod survey;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::error::{ProofFault, Result, too_large, unshown};
use super::limits;
use super::number::{Facts, Scalar, Signs};
use super::statement::{Declaration, Statement, Type};
use super::term::{Head, Name, Op, Term};
use super::theory::Theory;
pub use holds::bound_on;
pub use shape::{Domain, Shape};
pub use signs::{above_tangent, arithmetic};

pub struct Context<'t> {
    pub theory: &'t Theory,
    entries: Vec<Entry>,
    /// The entries that are arithmetic, in a form that decides signs.
    facts: Facts,
    /// What hypotheses such as `r >= 0` say of a table: the signs of each entry less a number.
    table_bounds: Vec<(Term, Scalar, Signs)>,
    /// The definition whose smaller calls are taken to be numbers, in an induction on its index.
    recursion: Option<recursion::Hypothesis>,
    /// The `grad` that this place is beneath.
    gradient: Option<Term>,
    shapes: Rc<KnownShapes>,
    signs: RefCell<HashMap<Term, Signs>>,
    extensions: RefCell<HashMap<Extension, Rc<Context<'t>>>>,
    inspections: Rc<Cell<u64>>,
}

#[derive(Clone)]
enum Entry {
    /// The domain is dropped where it is out of reach: inside an `E`, if it depends on draws.
    Variable { name: Name, domain: Option<Term>, shape: Shape },
    /// A condition that is defined and has this truth value.
    Fact(Term, bool),
}

#[derive(PartialEq, Eq, Hash)]
enum Extension {
    Variable(Name, Term),
    Fact(Term, bool),
    Gradient(Option<Term>),
    Expectation,
}

/// A shape found in one context holds in those that know more.
#[derive(Default)]
struct KnownShapes {
    own: RefCell<HashMap<Term, Result<Shape>>>,
    inherited: Option<Rc<KnownShapes>>,
}

impl<'t> Context<'t> {
    /// Knows the theory's hypotheses and nothing else.
    pub fn root(theory: &'t Theory) -> Rc<Self> {
        let empty = Rc::new(Context::empty(theory));
        theory.assumptions().iter().fold(empty, |context, hypothesis| context.with_fact(hypothesis, true))
    }

    /// Knows only which givens are integers.
    fn empty(theory: &'t Theory) -> Self {
        let mut facts = Facts::default();
        for declaration in theory.declarations() {
            if let Declaration::Given { name, ranges_over: Type::Int } = declaration {
                facts.assume_integer(&Term::named(name));
            }
        }
        Context::bare(theory, facts, Rc::default())
    }

    fn bare(theory: &'t Theory, facts: Facts, inspections: Rc<Cell<u64>>) -> Self {
        let (entries, table_bounds, recursion, gradient, shapes, signs, extensions) = Default::default();
        Context {
            theory,
            entries,
            facts,
            table_bounds,
            recursion,
            gradient,
            shapes,
            signs,
            extensions,
            inspections,
        }
    }

    /// Within a statement's variables and hypotheses, which are checked to be defined.
    pub fn of(theory: &'t Theory, statement: &Statement) -> Result<Rc<Self>> {
        theory.check_statement(statement)?;
        let mut context = Context::root(theory);
        for variable in &statement.variables {
            context = context.with_variable(&variable.name, &variable.domain)?;
        }
        for hypothesis in &statement.hypotheses {
            context.check_condition(hypothesis)?;
            context = context.with_fact(hypothesis, true);
        }
        Ok(context)
    }

    fn successor(&self) -> Self {
        Context {
            entries: self.entries.clone(),
            table_bounds: self.table_bounds.clone(),
            recursion: self.recursion.clone(),
            gradient: self.gradient.clone(),
            shapes: Rc::new(KnownShapes { own: RefCell::default(), inherited: Some(self.shapes.clone()) }),
            ..Context::bare(self.theory, self.facts.clone(), self.inspections.clone())
        }
    }

    fn extended(&self, extension: Extension, make: impl FnOnce() -> Rc<Self>) -> Rc<Self> {
        if let Some(known) = self.extensions.borrow().get(&extension) {
            return known.clone();
        }
        let context = make();
        self.extensions.borrow_mut().insert(extension, context.clone());
        context
    }

    pub fn variables(&self) -> Vec<Name> {
        let name =
            |entry: &Entry| if let Entry::Variable { name, .. } = entry { Some(name.clone()) } else { None };
        self.entries.iter().filter_map(name).collect()
    }

    /// The conditions that lead here, each with its truth value.
    pub fn conditions(&self) -> impl Iterator<Item = (&Term, bool)> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Fact(condition, truth) => Some((condition, *truth)),
            Entry::Variable { .. } => None,
        })
    }

    pub fn is_taken(&self, word: &str) -> bool {
        self.theory.is_taken(word)
            || self
                .entries
                .iter()
                .any(|entry| matches!(entry, Entry::Variable { name, .. } if **name == *word))
    }

    /// Substitutes, and renames binders so that the result is well scoped here.
    pub fn substitute(&self, term: &Term, replacements: &[(Name, Term)]) -> Term {
        term.substitute(replacements, &|name| self.is_taken(name))
    }

    /// A part of a called declaration, with the call's arguments written in.
    pub fn instantiate(&self, call: &Term, part: &Term) -> Result<Term> {
        self.inspect(call.size().saturating_mul(part.size()) / 64)?;
        self.theory.instantiate(call, part, &|name| self.is_taken(name))
    }

    /// The body of a call of a definition that is not recursive.
    fn unfolded(&self, call: &Term) -> Result<Option<Term>> {
        match self.theory.definition(call).filter(|definition| !definition.recursive) {
            Some(definition) => tolerate(self.instantiate(call, &definition.body)),
            None => Ok(None),
        }
    }

    /// Counts work on side conditions since the last [`Context::renew`].
    pub fn inspect(&self, size: usize) -> Result<()> {
        self.inspections.set(self.inspections.get().saturating_add(1 + size as u64));
        if self.inspections.get() > limits::INSPECTIONS {
            return too_large(format!("more than {} steps to check a side condition", limits::INSPECTIONS));
        }
        Ok(())
    }

    pub fn renew(&self) {
        self.inspections.set(0);
    }

    pub fn is_beneath_grad(&self) -> bool {
        self.gradient.is_some()
    }

    /// Brings a variable into scope. Its domain must be defined, and meet nothing twice.
    pub fn with_variable(self: &Rc<Self>, name: &Name, domain: &Term) -> Result<Rc<Self>> {
        self.theory.bind_name(name, &mut self.variables())?;
        Ok(match self.domain(domain)? {
            // The keys of a table over a range are known by its ends.
            Domain::Range(range) if self.theory.reveal(domain).as_op(Op::Range).is_none() => {
                self.with_entry(name, Some(&range), Shape::Number)
            }
            other => self.with_entry(name, Some(domain), other.member_shape()),
        })
    }

    fn with_entry(self: &Rc<Self>, name: &Name, domain: Option<&Term>, shape: Shape) -> Rc<Self> {
        let make = || {
            let mut context = self.successor();
            context.entries.push(Entry::Variable { name: name.clone(), domain: domain.cloned(), shape });
            let ends = domain
                .and_then(|domain| self.theory.reveal(domain).as_op(Op::Range).or(domain.as_op(Op::Upward)));
            let Some(ends) = ends else { return Rc::new(context) };
            let variable = Term::var(name);
            context.facts.assume_integer(&variable);
            for (end, signs) in ends.iter().zip([Signs::NONNEGATIVE, Signs::NONPOSITIVE]) {
                if let Ok(gap) =
                    self.scalar(end).and_then(|end| Ok(Scalar::symbol(variable.clone()).minus(&end)?))
                {
                    context.facts.assume(&gap, signs);
                }
            }
            Rc::new(context)
        };
        match domain {
            Some(domain) => self.extended(Extension::Variable(name.clone(), domain.clone()), make),
            None => make(),
        }
    }

    /// Where the condition is defined and has this truth value.
    pub fn with_fact(self: &Rc<Self>, condition: &Term, truth: bool) -> Rc<Self> {
        match (condition.head(), condition.children()) {
            // To know less is always sound.
            _ if self.entries.len() >= limits::CONTEXT => self.clone(),
            (Head::Truth(own), _) if *own == truth => self.clone(),
            (Head::Op(Op::Not), [inner]) => self.with_fact(inner, !truth),
            (Head::Op(op @ (Op::And | Op::Or)), parts) if truth == (*op == Op::And) => {
                parts.iter().fold(self.clone(), |context, part| context.with_fact(part, truth))
            }
            _ => self.extended(Extension::Fact(condition.clone(), truth), || {
                let mut context = self.successor();
                context.entries.push(Entry::Fact(condition.clone(), truth));
                if let Ok(Some((gap, signs))) = self.as_sign_condition(condition) {
                    context.facts.assume(&gap, if truth { signs } else { signs.complement() });
                }
                for (table, bound, signs) in if truth { self.table_bounds_in(condition, &[]) } else { vec![] }
                {
                    for gap in self.listed_entries(&table).iter().filter_map(|entry| entry.minus(&bound).ok())
                    {
                        context.facts.assume(&gap, signs);
                    }
                    context.table_bounds.push((table, bound, signs));
                }
                match self.unfolded(condition) {
                    Ok(Some(body)) => Rc::new(context).with_fact(&body, truth),
                    _ => Rc::new(context),
                }
            }),
        }
    }

    /// Inside an `E`, whose draws are fresh: nothing that is known about draws enters.
    pub fn inside_expectation(self: &Rc<Self>) -> Rc<Self> {
        let is_random = |term: &Term| self.theory.uses(term).draws;
        let about_draws = |entry: &Entry| match entry {
            Entry::Variable { domain, .. } => domain.as_ref().is_some_and(is_random),
            Entry::Fact(fact, _) => is_random(fact),
        };
        if !self.entries.iter().any(about_draws) {
            return self.clone();
        }
        self.extended(Extension::Expectation, || {
            let (inspections, recursion) = (self.inspections.clone(), self.recursion.clone());
            let root = Context { inspections, recursion, ..Context::empty(self.theory) };
            let inner = self.entries.iter().fold(Rc::new(root), |context, entry| match entry {
                Entry::Variable { name, domain, shape } => {
                    context.with_entry(name, domain.as_ref().filter(|_| !about_draws(entry)), shape.clone())
                }
                Entry::Fact(..) if about_draws(entry) => context,
                Entry::Fact(fact, truth) => context.with_fact(fact, *truth),
            });
            self.gradient.as_ref().map_or(inner.clone(), |gradient| inner.beneath(gradient))
        })
    }

    /// Beneath a `grad`, where "defined" means differentiable too.
    fn beneath(&self, gradient: &Term) -> Rc<Self> {
        self.extended(Extension::Gradient(gradient.children().get(1).cloned()), || {
            Rc::new(Context { gradient: Some(gradient.clone()), shapes: Rc::default(), ..self.successor() })
        })
    }

    /// The context of one child of a term that stands in this one.
    pub fn child(self: &Rc<Self>, term: &Term, index: usize) -> Result<Rc<Self>> {
        let children = term.children();
        let wanted = "a place outside law(..), undefined(..) and arguments that E or grad reaches";
        let sealed = || Err(ProofFault::NotApplicable(wanted).into());
        Ok(match (term.head(), index) {
            _ if index >= children.len() => return Err(ProofFault::NoSuchPosition.into()),
            (Head::Fold(_, name), 1) => self.with_variable(name, &children[0])?,
            (Head::Fold(..), 2) => self.child(term, 1)?.with_fact(&children[1], true),
            (Head::Op(Op::If), 1 | 2) => self.with_fact(&children[0], index == 1),
            (Head::Op(op @ (Op::And | Op::Or)), _) => children[..index]
                .iter()
                .take(limits::CONTEXT)
                .fold(self.clone(), |context, earlier| context.with_fact(earlier, *op == Op::And)),
            (Head::Op(Op::Expect), _) => self.inside_expectation(),
            (Head::Op(Op::Grad), 0) if self.is_beneath_grad() => {
                return unshown("a derivative of a derivative");
            }
            (Head::Op(Op::Grad), 0) => self.beneath(term),
            (Head::Op(Op::Grad | Op::Law | Op::Undefined), _) => return sealed(),
            _ if self.theory.definition(term).is_some_and(|called| called.passing[index].by_name) => {
                return sealed();
            }
            _ => self.clone(),
        })
    }
}

/// Turns a failure into `None`, unless it is past a limit.
pub fn tolerate<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_fatal() => Err(error),
        other => Ok(other.ok()),
    }
}

//! Entering declarations one by one, so that each sees only those before it.

use super::{Definition, Draw, Entry, Meaning, Passing, Theory, Uses};
use crate::kernel::context::{Context, Shape};
use crate::kernel::error::{Error, Fault, Result, ScopeFault, require, too_large};
use crate::kernel::eval::mdp::solution::{Solutions, Solver};
use crate::kernel::limits;
use crate::kernel::statement::{Binder, Declaration, Parameter, Type};
use crate::kernel::term::{Head, Name, Op, Term, is_reserved, is_word};

impl Theory {
    pub fn new(declarations: Vec<Declaration>) -> Result<Theory> {
        Theory::with_solver(declarations, &Solver::default())
    }

    pub fn with_solver(declarations: Vec<Declaration>, solver: &Solver) -> Result<Theory> {
        let mut theory = Theory::naming(&declarations, solver)?;
        for declaration in declarations {
            theory.declare(declaration)?;
        }
        Ok(theory)
    }

    /// An empty theory that knows which names are to come.
    pub(super) fn naming(declarations: &[Declaration], solver: &Solver) -> Result<Theory> {
        if declarations.len() > limits::DECLARATIONS {
            return too_large(format!("more than {} declarations", limits::DECLARATIONS));
        }
        let hypotheses = declarations.iter().filter(|one| matches!(one, Declaration::Assume(_)));
        super::scope::check_count(hypotheses.count(), "hypotheses")?;
        let mut theory = Theory { solutions: Solutions::from(solver.clone()), ..Theory::default() };
        for declaration in declarations {
            let Some(name) = declaration.name() else { continue };
            require(is_word(name) && !is_reserved(name), ScopeFault::Illegal(name.clone()))?;
            require(theory.names.insert(name.clone()), ScopeFault::Taken(name.clone()))?;
            if let Declaration::Param { .. } = declaration {
                theory.params.push(name.clone());
            }
        }
        theory.declarations = declarations.to_vec();
        Ok(theory)
    }

    pub(super) fn declare(&mut self, declaration: Declaration) -> Result<()> {
        let name = declaration.name().cloned();
        let located = |error: Error| name.iter().fold(error, |error, name| error.at(&Term::named(name)));
        match declaration {
            Declaration::Given { name, ranges_over } => self.declare_given(name, ranges_over),
            Declaration::Param { name, value } => self.declare_param(name, value),
            Declaration::Assume(hypothesis) => {
                self.assume(hypothesis.clone()).map_err(|error| error.at(&hypothesis))
            }
            Declaration::Define { name, parameters, body } => self.define(name, parameters, body),
            Declaration::Draw { name, indices, law } => self.declare_draw(name, indices, law),
        }
        .map_err(located)
    }

    fn enter(&mut self, name: &Name, meaning: Meaning, uses: Uses, terms: &[&Term]) -> Result<()> {
        let mut unfolded_depth = 0;
        for term in terms {
            unfolded_depth = unfolded_depth.max(self.unfolded_depth(term)?);
        }
        self.entries.insert(name.clone(), Entry { meaning, uses, unfolded_depth });
        Ok(())
    }

    pub fn check_constant(&self, what: &'static str, term: &Term, variables: &[Name]) -> Result<Uses> {
        self.check_scope(term, variables)?;
        let uses = self.uses(term);
        require(uses.is_constant(), ScopeFault::Depends(what, "a draw or a param"))?;
        Ok(uses)
    }

    fn declare_given(&mut self, name: Name, ranges_over: Type) -> Result<()> {
        let mut uses = Uses {
            unknowns: true,
            params: matches!(ranges_over.innermost(), Type::Policy(_)),
            abstractions: !matches!(ranges_over.innermost(), Type::Int | Type::Real),
            ..Uses::default()
        };
        for set in ranges_over.sets() {
            uses.abstractions |= self.check_constant("a given's set", set, &[])?.unknowns;
        }
        Context::root(self).given_shape(&name, &ranges_over)?;
        self.enter(&name, Meaning::Given(ranges_over.clone()), uses, &ranges_over.sets())
    }

    fn declare_param(&mut self, name: Name, value: Option<Term>) -> Result<()> {
        let mut uses = Uses { unknowns: true, ..Uses::default() };
        if let Some(value) = &value {
            uses = Uses { ranges: false, ..self.check_constant("a param's value", value, &[])? };
            // Otherwise `grad` would have no coordinate along which to evaluate its argument.
            let has_a_number = Context::root(self).numeric_shape(value)?.absorbs(&Shape::Number);
            require(has_a_number, Fault::Unshown("that the param holds at least one number".into()))?;
        }
        self.enter(
            &name,
            Meaning::Param(value.clone()),
            Uses { params: true, ..uses },
            &Vec::from_iter(&value),
        )
    }

    fn assume(&mut self, hypothesis: Term) -> Result<()> {
        self.check_scope(&hypothesis, &[])?;
        require(!self.uses(&hypothesis).draws, ScopeFault::Depends("a hypothesis on the givens", "a draw"))?;
        Context::root(self).check_condition(&hypothesis)?;
        self.assumptions.push(hypothesis);
        Ok(())
    }

    /// Brings the parameters into scope in turn, and returns their names and what their domains use.
    pub(super) fn check_parameters<'a>(
        &self,
        parameters: impl Iterator<Item = (&'a Name, Option<&'a Term>)>,
    ) -> Result<(Vec<Name>, Uses)> {
        let (mut names, mut uses) = (vec![], Uses::default());
        for (name, domain) in parameters {
            if let Some(domain) = domain {
                self.check_scope(domain, &names)?;
                uses = uses.union(self.uses(domain));
            }
            self.bind_name(name, &mut names)?;
        }
        require(!uses.draws, ScopeFault::Depends("the range of an index", "a draw"))?;
        Ok((names, uses))
    }

    fn define(&mut self, name: Name, parameters: Vec<Parameter>, body: Term) -> Result<()> {
        let (names, mut uses) =
            self.check_parameters(parameters.iter().map(|p| (&p.name, p.domain.as_ref())))?;
        let index = recursion_index(&name, &names, &body)?;
        let recursive = index.is_some();
        let mut calls = 0;
        let costly = body.any(&mut |term| {
            calls += usize::from(self.definition(term).is_some());
            recursive
                || calls > 1
                || matches!(term.head(), Head::Fold(..) | Head::Op(Op::Expect | Op::Law | Op::Grad))
        });
        let domains: Vec<&Term> =
            parameters.iter().filter_map(|parameter| parameter.domain.as_ref()).collect();
        let mut passing = vec![Passing::default(); names.len()];
        // What a recursive body uses depends on what its own calls use: repeat until nothing changes.
        loop {
            let definition = Definition {
                callee: Term::named(&name),
                parameters: parameters.as_slice().into(),
                passing: passing.clone(),
                body: body.clone(),
                recursive,
                index: index.unwrap_or(0),
                costly,
            };
            self.entries.remove(&name);
            self.enter(&name, Meaning::Definition(definition), uses, &[&domains[..], &[&body]].concat())?;
            self.check_scope(&body, &names)?;
            let mut next_uses = uses.union(self.uses(&body));
            // A constant is evaluated once, whatever it ranges over.
            next_uses.ranges &= next_uses.draws || !names.is_empty();
            let next_passing = Vec::from_iter(parameters.iter().zip(&passing).map(|(parameter, known)| {
                let mut places = self.places(&parameter.name, &body);
                places.outside_e |= domains.iter().any(|domain| domain.mentions(&parameter.name));
                places.outside_e |= recursive && known.places.outside_e;
                Passing {
                    places,
                    by_name: parameter.domain.is_none() && (places.beneath_e || places.beneath_grad),
                }
            }));
            if (next_uses, &next_passing) == (uses, &passing) {
                return Ok(());
            }
            (uses, passing) = (next_uses, next_passing);
        }
    }

    fn declare_draw(&mut self, name: Name, indices: Vec<Binder>, law: Term) -> Result<()> {
        let (names, own) =
            self.check_parameters(indices.iter().map(|index| (&index.name, Some(&index.domain))))?;
        let recursive = recursion_index(&name, &names, &law)?.is_some();
        let of_law = self.uses(&law);
        let moving_laws = of_law.params || of_law.moving_laws;
        let uses = Uses { draws: true, params: false, moving_laws, ..own.union(of_law) };
        let terms = Vec::from_iter(indices.iter().map(|index| &index.domain).chain([&law]));
        self.enter(
            &name,
            Meaning::Draw(Draw { indices: indices.clone(), law: law.clone(), recursive }),
            uses,
            &terms,
        )?;
        self.check_scope(&law, &names)?;
        let mut context = Context::root(self);
        for index in &indices {
            context.check_items(&index.domain)?;
            context = context.with_variable(&index.name, &index.domain)?;
        }
        // A long chain has too many outcomes to list, but each of its draws has few parents.
        if (recursive || of_law.draws) && !uses.abstractions && !uses.episodes {
            let indices = Term::op(Op::Tuple, Vec::from_iter(names.iter().map(Term::var)));
            let by_parents = context.visit_all(&indices, limits::OUTCOMES, &|evaluator, indices| {
                evaluator.possible_values(&name, indices.entries()).map(drop)
            });
            if by_parents.is_ok() {
                return Ok(());
            }
        }
        context.check_law(&law)
    }
}

/// If the body calls `name`, the parameter that drops by a positive literal in every such call. One must.
fn recursion_index(name: &Name, parameters: &[Name], body: &Term) -> Result<Option<usize>> {
    let drops =
        |argument: Option<&Term>, parameter: &Name| match argument.and_then(|term| term.as_op(Op::Add)) {
            Some([variable, step]) => {
                *variable == Term::var(parameter)
                    && step.as_number().is_some_and(|step| step.is_integer() && step.is_negative())
            }
            _ => false,
        };
    let recursive = body.any(&mut |term| term.is_call_of(name));
    let index = parameters.iter().enumerate().position(|(position, parameter)| {
        !body.any(&mut |term| term.is_call_of(name) && !drops(term.children().get(position), parameter))
    });
    require(!recursive || index.is_some(), ScopeFault::Recursion(name.clone()))?;
    Ok(index.filter(|_| recursive))
}

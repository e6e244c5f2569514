//! The same declarations with values for some givens, params or constants.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

use super::Theory;
use crate::kernel::context::Context;
use crate::kernel::error::{Error, Result, ScopeFault, brief, require, too_large};
use crate::kernel::eval::mdp::solution::Solver;
use crate::kernel::limits;
use crate::kernel::statement::{Declaration, Setting, Type};
use crate::kernel::term::{Fold, Head, Name, Op, Term, fresh_name};

impl Theory {
    /// This theory under a setting. Equal settings give the very same theory, which is how a
    /// cited step is known to be about the same declarations.
    pub fn under(self: &Arc<Self>, setting: &Setting) -> Result<Arc<Theory>> {
        if setting.is_empty() {
            return Ok(self.clone());
        }
        let mut known = self.settings.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(setting) {
            let theory = Theory::with_setting(&self.declarations, setting, &self.solutions.solver)?;
            known.insert(setting.clone(), Arc::new(theory));
        }
        Ok(known[setting].clone())
    }

    /// Checks that each value is of its given's kind, and that hypotheses left without unknowns hold.
    pub fn with_setting(original: &[Declaration], setting: &Setting, solver: &Solver) -> Result<Theory> {
        if setting.is_empty() {
            return Theory::with_solver(original.to_vec(), solver);
        }
        let mut declarations = original.to_vec();
        let mut kinds = HashMap::new();
        for (position, (name, value)) in setting.bindings.iter().enumerate() {
            let repeated = setting.bindings[..position].iter().any(|(earlier, _)| earlier == name);
            let declaration = declarations.iter_mut().find(|declaration| declaration.name() == Some(name));
            let declaration =
                declaration.filter(|_| !repeated).ok_or(ScopeFault::NotSettable(name.clone()))?;
            let (name, value) = (name.clone(), value.clone());
            *declaration = match &*declaration {
                Declaration::Given { ranges_over, .. } => {
                    kinds.insert(name.clone(), ranges_over.clone());
                    Declaration::Define { name, parameters: vec![], body: value }
                }
                Declaration::Param { value: old, .. } => {
                    kinds.extend(old.is_none().then(|| (name.clone(), Type::Real)));
                    Declaration::Param { name, value: Some(value) }
                }
                Declaration::Define { parameters, .. } if parameters.is_empty() => {
                    Declaration::Define { name, parameters: vec![], body: value }
                }
                _ => return Err(ScopeFault::NotSettable(name).into()),
            };
        }
        for added in &setting.declarations {
            let allowed =
                matches!(added, Declaration::Define { .. } | Declaration::Param { value: Some(_), .. });
            require(
                allowed,
                ScopeFault::NotSettable(added.name().cloned().unwrap_or("a hypothesis".into())),
            )?;
        }
        declarations.extend(setting.declarations.iter().cloned());
        Theory::naming(&declarations, solver)?;
        let declarations = in_order_of_use(&declarations, original.len(), setting, &kinds)?;
        let mut theory = Theory::naming(&declarations, solver)?;
        for declaration in declarations {
            theory.check_hypothesis(&declaration)?;
            theory.declare(declaration.clone())?;
            if let Some((name, kind)) = declaration.name().and_then(|name| kinds.get_key_value(name)) {
                let call = Term::named(name);
                theory.check_kind(name, &declaration, kind).map_err(|error| error.at(&call))?;
            }
        }
        Ok(theory)
    }

    fn check_hypothesis(&self, declaration: &Declaration) -> Result<()> {
        let Declaration::Assume(hypothesis) = declaration else { return Ok(()) };
        self.check_scope(hypothesis, &[])?;
        if self.uses(hypothesis).unknowns || Context::root(self).evaluate(hypothesis)?.truth()? {
            return Ok(());
        }
        Err(Error::from(ScopeFault::HypothesisFails(brief(hypothesis))).at(hypothesis))
    }

    fn check_kind(&self, name: &Name, declaration: &Declaration, kind: &Type) -> Result<()> {
        let value = Term::named(name);
        let is_policy = matches!(kind.innermost(), Type::Policy(_));
        let uses = self.uses(&value);
        let may_move = is_policy || matches!(declaration, Declaration::Param { .. });
        require(
            !uses.draws && (may_move || !uses.params),
            ScopeFault::Depends("a given's value", "a draw or a param"),
        )?;
        for set in kind.sets() {
            self.check_constant("a given's set", set, &[])?;
        }
        let context = Context::root(self);
        let condition = self.being_of_kind(&value, kind, &mut vec![]);
        context.check_condition(&condition)?;
        require(
            context.holds(&condition)? && context.shape(&value)?.is_of_kind(kind),
            ScopeFault::WrongKind(name.clone()),
        )?;
        // The evaluator lists a given table of numbers in the order of its sets.
        if matches!(kind, Type::Table(..)) && matches!(kind.innermost(), Type::Int | Type::Real) {
            let sets = kind.sets();
            if !uses.unknowns && sets.iter().all(|set| !self.uses(set).unknowns) {
                let mut tables = vec![context.evaluate(&value)?];
                for set in sets {
                    let set = context.evaluate(set)?;
                    let in_order = tables.iter().all(|table| table.members().ok() == set.members().ok());
                    require(in_order, ScopeFault::KeyOrder(name.clone()))?;
                    tables = tables.iter().flat_map(|table| table.entries().to_vec()).collect();
                }
            }
        }
        Ok(())
    }

    /// The condition that `value` has the right keys and masses; its shape says the rest.
    pub fn being_of_kind(&self, value: &Term, kind: &Type, variables: &mut Vec<Name>) -> Term {
        let key = fresh_name(&"key".into(), |name| {
            self.is_taken(name) || variables.iter().any(|used| **used == *name)
        });
        variables.push(key.clone());
        let entry = value.binary(Op::Lookup, &Term::var(&key));
        let over =
            |fold, domain: &Term, body| Term::fold(fold, &key, domain.clone(), Term::truth(true), body);
        let within = |a: &Term, b: &Term| over(Fold::All, a, Term::var(&key).binary(Op::In, b));
        let conditions = match kind {
            Type::Real => vec![],
            Type::Set => vec![over(Fold::Any, value, Term::truth(true))],
            Type::Int => vec![Term::op(Op::Floor, [value.clone()]).binary(Op::Eq, value)],
            Type::Member(set) => vec![value.binary(Op::In, set)],
            Type::Table(set, inner) => {
                let entries = over(Fold::All, set, self.being_of_kind(&entry, inner, variables));
                vec![within(value, set), within(set, value), entries]
            }
            Type::Law(set) | Type::Policy(set) => {
                let total = over(Fold::Sum, value, entry);
                let positive = value.binary(Op::Gt, &Term::number(0));
                let mut conditions = vec![
                    within(value, set),
                    within(set, value),
                    positive,
                    total.binary(Op::Eq, &Term::number(1)),
                ];
                for param in self.params.iter().filter(|param| self.entry(param).is_some()) {
                    let slope = total.binary(Op::Grad, &Term::named(param));
                    conditions.push(slope.binary(Op::Eq, &Term::number(0)));
                }
                conditions
            }
        };
        Term::join(Op::And, conditions).substitute(&[], &|name| self.is_taken(name))
    }
}

/// The declarations in their own order, except that what a new value mentions is moved before it.
fn in_order_of_use(
    declarations: &[Declaration],
    original_count: usize,
    setting: &Setting,
    kinds: &HashMap<Name, Type>,
) -> Result<Vec<Declaration>> {
    let positions: HashMap<&Name, usize> =
        declarations.iter().enumerate().filter_map(|(position, one)| Some((one.name()?, position))).collect();
    let mut needs = vec![vec![]; declarations.len()];
    for (position, declaration) in declarations.iter().enumerate() {
        let name = declaration.name();
        let is_new =
            position >= original_count || setting.bindings.iter().any(|(bound, _)| Some(bound) == name);
        let sets = name.and_then(|name| kinds.get(name)).map_or(vec![], Type::sets);
        for term in declaration.terms().into_iter().chain(sets) {
            term.for_each(&mut |inner| {
                let called = if let Head::Call(name) = inner.head() { positions.get(name) } else { None };
                needs[position]
                    .extend(called.filter(|&&called| called < position || is_new && called != position));
            });
        }
    }
    // Params come as early as they can: a `grad` may differentiate in one without naming it.
    let is_param = |position: &usize| matches!(declarations[*position], Declaration::Param { .. });
    let added_params = (original_count..declarations.len()).filter(is_param);
    let mut order = Order { declarations, needs, started: vec![false; declarations.len()], done: vec![] };
    added_params.chain(0..declarations.len()).try_for_each(|position| order.visit(position, 0))?;
    Ok(order.done.iter().map(|&position| declarations[position].clone()).collect())
}

struct Order<'a> {
    declarations: &'a [Declaration],
    needs: Vec<Vec<usize>>,
    started: Vec<bool>,
    done: Vec<usize>,
}

impl Order<'_> {
    fn visit(&mut self, position: usize, depth: usize) -> Result<()> {
        if depth > limits::UNFOLDED_DEPTH {
            return too_large("a long chain of values that mention each other");
        }
        if std::mem::replace(&mut self.started[position], true) {
            let name = self.declarations[position].name().cloned().unwrap_or_default();
            return require(self.done.contains(&position), ScopeFault::Circular(name));
        }
        for needed in std::mem::take(&mut self.needs[position]) {
            self.visit(needed, depth + 1)?;
        }
        self.done.push(position);
        Ok(())
    }
}

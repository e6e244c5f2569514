//! Evaluating a term everywhere in a context. Whatever cannot be evaluated is left out of the
//! context, so more places may be visited than there are, never fewer.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Context, Entry};
use crate::kernel::error::{Fault, Result, brief, unshown};
use crate::kernel::eval::{Env, Evaluator, Weight};
use crate::kernel::limits;
use crate::kernel::number::Scalar;
use crate::kernel::term::{Op, Term};
use crate::kernel::value::Value;

/// Outcomes that are visited before reasoning by structure, and after it has failed.
pub(super) const NEARBY: u64 = 256;
pub(super) const SIDE_CONDITION: u64 = 100_000;
/// The longest range, and the most combinations of indices, that are listed rather than left symbolic.
const LISTED_INDICES: i64 = 5_000;

type Visit<'a> = &'a dyn Fn(&mut Evaluator, Value) -> Result<()>;

/// One pass over a context.
struct Pass<'a> {
    term: &'a Term,
    lists_ranges: bool,
    /// Whether outcomes at which the term has one value may be visited as one.
    merges_outcomes: bool,
}

impl Context<'_> {
    /// The value of a term without variables or draws.
    pub fn evaluate(&self, term: &Term) -> Result<Value> {
        self.evaluator().eval(term, &Env::default())
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self.theory, &self.facts)
    }

    /// Each variable as a symbol, about which the evaluator knows what this context knows.
    pub fn symbols(&self) -> Env {
        self.entries.iter().fold(Env::default(), |env, entry| match entry {
            Entry::Variable { name, shape, .. } if shape.is_number() => {
                env.with(name, Scalar::symbol(Term::var(name)).into())
            }
            _ => env,
        })
    }

    /// The values that the term takes, without immediate repeats, if all are acceptable.
    pub fn survey(
        self: &Rc<Self>,
        term: &Term,
        room: u64,
        accepts: &dyn Fn(&Value) -> bool,
    ) -> Result<Vec<Value>> {
        self.visit_all(term, room, &|_, value| {
            if accepts(value) { Ok(()) } else { unshown(format!("{} everywhere", brief(term))) }
        })
    }

    pub(super) fn survey_laws(self: &Rc<Self>, law: &Term) -> Result<()> {
        if let Some(parts) = self.theory.reveal(law).as_op(Op::Episode) {
            let check = |evaluator: &mut Evaluator, parts: &Value| {
                evaluator.check_episodes(&parts.entries()[0], &parts.entries()[1])
            };
            return self.visit_all(&Term::op(Op::Tuple, parts), SIDE_CONDITION, &check).map(drop);
        }
        self.visit_all(law, limits::OUTCOMES, &|evaluator, value| evaluator.check_law(value)).map(drop)
    }

    /// Tries first with symbolic indices and no conditions; then with more of the context in use.
    pub fn visit_all(
        self: &Rc<Self>,
        term: &Term,
        room: u64,
        check: &dyn Fn(&mut Evaluator, &Value) -> Result<()>,
    ) -> Result<Vec<Value>> {
        let entries = self.entries_for(term);
        let variables =
            Vec::from_iter(entries.iter().filter(|entry| matches!(entry, Entry::Variable { .. })).cloned());
        let mut attempts = vec![(&variables, false)];
        if room > NEARBY && !entries.is_empty() {
            attempts.push((&entries, true));
        }
        let mut result = Ok(vec![]);
        for (entries, lists_ranges) in attempts {
            let values = RefCell::new(vec![]);
            let pass = Pass { term, lists_ranges, merges_outcomes: room >= SIDE_CONDITION };
            result = self
                .run(&pass, entries, room, &|evaluator, value| {
                    check(evaluator, &value)?;
                    if values.borrow().last() != Some(&value) {
                        values.borrow_mut().push(value);
                    }
                    Ok(())
                })
                .map(|()| values.into_inner());
            if !result.as_ref().is_err_and(|error| !error.is_fatal()) {
                break;
            }
        }
        result.map_err(|error| error.doubted())
    }

    /// The variables that the term needs, and the facts that bear on nothing else.
    fn entries_for(&self, term: &Term) -> Vec<Entry> {
        let mut needed = term.free_variables();
        for entry in self.entries.iter().rev() {
            if let Entry::Variable { name, domain: Some(domain), .. } = entry
                && needed.contains(name)
            {
                needed.extend(domain.free_variables());
            }
        }
        let bears = |entry: &&Entry| match entry {
            Entry::Variable { name, .. } => needed.contains(name),
            Entry::Fact(fact, _) => {
                let (variables, uses) = (fact.free_variables(), self.theory.uses(fact));
                variables.iter().all(|name| needed.contains(name))
                    && (uses.draws || !variables.is_empty())
                    && !uses.abstractions
            }
        };
        self.entries.iter().filter(bears).cloned().collect()
    }

    fn run(&self, pass: &Pass, entries: &[Entry], room: u64, visit: Visit) -> Result<()> {
        let walk = |evaluator: &mut Evaluator| {
            self.walk(
                evaluator,
                pass,
                entries,
                (&Env::default(), &Weight::whole(room), LISTED_INDICES),
                visit,
            )
        };
        let uses = self.theory.uses(pass.term);
        match self.gradient.as_ref().filter(|_| uses.params || uses.moving_laws) {
            Some(gradient) => self
                .evaluator()
                .along_each_coordinate(gradient, &mut |evaluator| walk(evaluator).map(|()| 0.into()))
                .map(drop),
            None => walk(&mut self.evaluator()),
        }
    }

    fn walk(
        &self,
        evaluator: &mut Evaluator,
        pass: &Pass,
        entries: &[Entry],
        at: (&Env, &Weight, i64),
        visit: Visit,
    ) -> Result<()> {
        let (env, weight, indices) = at;
        let Some((entry, rest)) = entries.split_first() else {
            if pass.merges_outcomes {
                return evaluator.check_values(weight, (pass.term, env), visit);
            }
            return evaluator.explore(weight, &|this| this.eval(pass.term, env), &mut |this, value, _| {
                visit(this, value)
            });
        };
        match entry {
            Entry::Fact(fact, truth) => {
                let may_hold = |this: &mut Evaluator| match this.test(fact, env) {
                    Err(error) if !error.is_fatal() && !matches!(error.fault(), Fault::Needs(..)) => {
                        Ok(Value::Truth(true))
                    }
                    other => Ok(Value::Truth(other? == *truth)),
                };
                evaluator.explore(weight, &may_hold, &mut |this, may_hold, weight| {
                    if may_hold.truth()? {
                        self.walk(this, pass, rest, (env, weight, indices), visit)
                    } else {
                        Ok(())
                    }
                })
            }
            Entry::Variable { name, domain, shape } => {
                let range = domain.as_ref().and_then(|domain| self.theory.reveal(domain).as_op(Op::Range));
                let length = range.filter(|_| pass.lists_ranges).and_then(|ends| {
                    evaluator
                        .eval(&ends[1].minus(&ends[0]), env)
                        .ok()?
                        .as_rational()?
                        .to_i64()?
                        .checked_add(1)
                });
                let length = length.filter(|length| *length <= indices);
                let is_known = |domain: &&Term| {
                    !self.theory.uses(domain).abstractions && domain.as_op(Op::Upward).is_none()
                };
                match domain.as_ref().filter(is_known).filter(|_| range.is_none() || length.is_some()) {
                    Some(domain) => evaluator.explore(
                        weight,
                        &|this| this.domain(domain, env),
                        &mut |this, domain, weight| {
                            let indices = indices / length.unwrap_or(1).max(1);
                            let mut members = domain.members()?.to_vec();
                            // The end of a chain has the most outcomes, so it shows at once if they are too many.
                            if pass.merges_outcomes && self.theory.has_chained_draws() {
                                members.reverse();
                            }
                            members.iter().try_for_each(|member| {
                                self.walk(
                                    this,
                                    pass,
                                    rest,
                                    (&env.with(name, member.clone()), weight, indices),
                                    visit,
                                )
                            })
                        },
                    ),
                    None if shape.is_number() => {
                        let env = env.with(name, Scalar::symbol(Term::var(name)).into());
                        self.walk(evaluator, pass, rest, (&env, weight, indices), visit)
                    }
                    None => unshown(format!("this for every {name} by evaluation")),
                }
            }
        }
    }
}

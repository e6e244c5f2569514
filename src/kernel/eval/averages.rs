//! `E`, `law` and checks on every outcome: by listing the outcomes, or through a statistic.

use super::statistic::Goal;
use super::{Env, Evaluator, Weight};
use crate::kernel::dual::Dual;
use crate::kernel::error::{Fault, Result};
use crate::kernel::limits;
use crate::kernel::term::{Op, Term};
use crate::kernel::value::{Keys, Value};

/// How to sum over outcomes. Where two methods both give a value, it is the same.
#[derive(Clone, Copy)]
pub enum Method {
    /// Every outcome in turn, if there are at most this many.
    Listing(u64),
    Statistic,
}

impl Evaluator<'_> {
    /// Lists a few outcomes; failing that, tries a statistic; failing that, lists up to `room`.
    fn by_any_method<T>(
        &mut self,
        room: u64,
        work: &mut dyn FnMut(&mut Self, Method) -> Result<T>,
    ) -> Result<T> {
        let mut reasons = vec![];
        for method in
            [Method::Listing(limits::FEW_OUTCOMES.min(room)), Method::Statistic, Method::Listing(room)]
        {
            match work(self, method) {
                Ok(result) => return Ok(result),
                Err(error) => match error.fault() {
                    Fault::TooManyOutcomes(reason) => reasons.push(reason.clone()),
                    _ => return Err(error),
                },
            }
        }
        // If they all give one reason, it is that of an inner `E`.
        let reason = match &reasons[1] {
            reason if *reason == reasons[2] => reason.clone(),
            reason => format!("there are more than {room} outcomes to list, and {reason}"),
        };
        Err(Fault::TooManyOutcomes(reason).into())
    }

    /// `E[x]` or `law(x)`.
    pub(super) fn averaged(&mut self, op: Op, term: &Term, env: &Env) -> Result<Value> {
        let x = &term.children()[0];
        let work = |this: &mut Evaluator| {
            this.by_any_method(limits::OUTCOMES, &mut |this, method| {
                if op == Op::Law { this.law(x, env, method) } else { this.expectation(x, env, method) }
            })
        };
        let written = env.written_into(term);
        self.spend_on_search(&written)?;
        match env.values_in(&written) {
            Some(values) => self.remember(&written, self.theory.uses(&written), values, &work),
            None => work(self),
        }
    }

    pub fn expectation(&mut self, x: &Term, env: &Env, method: Method) -> Result<Value> {
        let mut terms = vec![];
        let mut add = |this: &mut Self, value: Value, weight: &Weight| {
            terms.push(this.binary(Op::Mul, &weight.mass.clone().into(), &value)?);
            if terms.len() == 1 << 14 {
                terms = vec![this.sum(&terms)?];
            }
            Ok(())
        };
        self.with_fresh_draws(|this| match method {
            Method::Listing(room) => {
                this.explore(&Weight::whole(room), &|this| this.eval_over_time(x, env), &mut add)
            }
            Method::Statistic => {
                this.by_statistic(&Weight::whole(limits::SINGLED_OUTCOMES), (x, env), Goal::Mean, &mut add)
            }
        })?;
        if let [only] = &terms[..] { Ok(only.clone()) } else { self.sum(&terms) }
    }

    /// A value that x takes only with probability 0 is listed too, with mass 0. The keys are sorted.
    pub fn law(&mut self, x: &Term, env: &Env, method: Method) -> Result<Value> {
        let (mut keys, mut masses) = (Keys::default(), Vec::<Dual>::new());
        let mut add = |value: &Value, mass: &Dual| {
            let position = keys.insert(value)?;
            masses.resize(keys.list().len(), 0.into());
            masses[position] = masses[position].plus(mass)?;
            Ok(())
        };
        let whole = |room| Weight { visits_null: true, ..Weight::whole(room) };
        self.with_fresh_draws(|this| match method {
            Method::Listing(room) => {
                this.explore(&whole(room), &|this| this.eval(x, env), &mut |_, value, weight| {
                    add(&value, &weight.mass)
                })
            }
            Method::Statistic => this.by_statistic(
                &whole(limits::SINGLED_OUTCOMES),
                (x, env),
                Goal::Law,
                &mut |_, pairs, weight| {
                    pairs.entries().iter().try_for_each(|pair| {
                        let [value, mass] = pair.unpack()?;
                        add(value, &mass.number()?.times(&weight.mass)?)
                    })
                },
            ),
        })?;
        let mut entries =
            Vec::from_iter(keys.list().iter().cloned().zip(masses.into_iter().map(Value::from)));
        entries.sort_by_cached_key(|(key, _)| key.to_term());
        Value::tabulate(entries)
    }

    /// Checks each value that x takes with positive probability, given the draws made so far.
    /// A value may be checked more than once.
    pub fn check_values(
        &mut self,
        weight: &Weight,
        (x, env): (&Term, &Env),
        check: &dyn Fn(&mut Evaluator, Value) -> Result<()>,
    ) -> Result<()> {
        let within = |room: u64| Weight { room: room.min(weight.room), ..weight.clone() };
        self.by_any_method(weight.room, &mut |this, method| match method {
            Method::Listing(room) => {
                this.explore(&within(room), &|this| this.eval(x, env), &mut |this, value, _| {
                    check(this, value).map_err(|error| error.on(this.draws()))
                })
            }
            Method::Statistic => this.by_statistic(
                &within(limits::SINGLED_OUTCOMES),
                (x, env),
                Goal::Check(check),
                &mut |_, _, _| Ok(()),
            ),
        })
    }
}

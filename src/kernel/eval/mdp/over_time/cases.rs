//! What is not a number in a term over long episodes: conditions, and steps that are picked by time.
//! Each is read as the nodes that are 1 where it has a value, and absent elsewhere.

use super::diagram::{NOTHING, ONE};
use super::{Reader, unreadable};
use crate::kernel::error::{Fault, Gap, Result};
use crate::kernel::eval::{Env, Evaluator};
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::kernel::value::Value;

type Cases = Vec<(Value, usize)>;

impl Reader<'_, '_> {
    /// Where the condition holds, and where it fails.
    pub fn condition(&mut self, condition: &Term, env: &Env) -> Result<[usize; 2]> {
        let (condition, env) = &self.resolved(condition, env)?;
        if let Some(cases) = self.cases(condition, env)? {
            let mut nodes = [NOTHING; 2];
            for (value, node) in cases {
                let side = &mut nodes[usize::from(!value.truth()?)];
                *side = self.diagram.combine(Op::Add, *side, node)?;
            }
            return Ok(nodes);
        }
        if let Some(definition) = self.diagram.evaluator.theory.definition(condition) {
            let inner = self.arguments(definition, condition, env)?;
            return self.within(ONE, |this| this.condition(&definition.body, &inner));
        }
        match (condition.head(), condition.children()) {
            (Head::Op(Op::Not), [x]) => self.condition(x, env).map(|[holds, fails]| [fails, holds]),
            (Head::Op(op @ (Op::And | Op::Or)), parts) => {
                let (mut nodes, open) = ([NOTHING; 2], usize::from(*op == Op::Or));
                nodes[open] = ONE;
                for part in parts {
                    let own = self.within(nodes[open], |this| this.condition(part, env))?;
                    let settled = self.diagram.combine(Op::Mul, nodes[open], own[1 - open])?;
                    nodes[1 - open] = self.diagram.combine(Op::Add, nodes[1 - open], settled)?;
                    nodes[open] = self.diagram.combine(Op::Mul, nodes[open], own[open])?;
                }
                Ok(nodes)
            }
            (Head::Fold(fold @ (Fold::All | Fold::Any), name), [domain, filter, body]) => {
                let [yes, no] = [Fold::All, Fold::Any].map(|one| Term::number(i64::from(*fold == one)));
                let factor = Term::op(Op::If, [body.clone(), yes.clone(), no]);
                let product = Term::fold(Fold::Prod, name, domain.clone(), filter.clone(), factor);
                self.condition(&product.binary(Op::Eq, &yes), env)
            }
            (Head::Op(op), [a, b]) if op.is_comparison() => {
                let sides = vec![self.read(a, env)?, self.read(b, env)?];
                let mut function = |evaluator: &mut Evaluator, sides: &[Value]| {
                    let holds = evaluator.compare(*op, &sides[0], &sides[1])?;
                    Ok([holds, !holds].map(|present| present.then(|| 1.into())))
                };
                self.diagram.mapped(sides, &mut function, &mut Default::default())
            }
            _ => unreadable(condition),
        }
    }

    /// The values of a term that only looks things up in steps such as `tau[0]`, and compares them.
    pub fn cases(&mut self, term: &Term, env: &Env) -> Result<Option<Cases>> {
        let (term, env) = &self.resolved(term, env)?;
        if let Some(value) = self.fixed(term, env)? {
            return Ok(Some(vec![(value, ONE)]));
        }
        if let Some(definition) = self.diagram.evaluator.theory.definition(term) {
            let inner = self.arguments(definition, term, env)?;
            return self.within(ONE, |this| this.cases(&definition.body, &inner));
        }
        let (Head::Op(op @ (Op::Lookup | Op::Eq | Op::Ne | Op::In)), [a, b]) = (term.head(), term.children())
        else {
            return Ok(None);
        };
        if *op == Op::Lookup
            && let Some(episode) = self.episode(a, env)?
        {
            return self.fixed(b, env)?.map(|time| self.steps_at(episode, &time)).transpose();
        }
        let Some(left) = self.cases(a, env)? else { return Ok(None) };
        let Some(right) = self.cases(b, env)? else { return Ok(None) };
        let (x, y, mut cases) = ("x".into(), "y".into(), Cases::new());
        let applied = Term::var(&x).binary(*op, &Term::var(&y));
        for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
            let node = self.diagram.combine(Op::Mul, a.1, b.1)?;
            match self.diagram.evaluator.eval(&applied, &env.with(&x, a.0.clone()).with(&y, b.0.clone())) {
                _ if node == NOTHING => {}
                Err(gap) if matches!(gap.fault(), Fault::Undefined(_)) => self.check_unreached(node, gap)?,
                value => cases.push((value?, node)),
            }
        }
        Ok(Some(cases))
    }

    fn steps_at(&mut self, episode: usize, time: &Value) -> Result<Cases> {
        let timeline = self.diagram.timelines[episode].clone();
        let time = self.diagram.evaluator.whole(time.number()?)?;
        let Some(time) = usize::try_from(time).ok().filter(|time| *time < timeline.steps.len()) else {
            return self.check_unreached(ONE, Gap::OutOfRange.into()).map(|()| vec![]);
        };
        let (level, steps) = ((episode, time), &timeline.steps[time]);
        let over = self.diagram.indicator(level, steps.len()..steps.len() + 1)?;
        self.check_unreached(over, Gap::OutOfRange.into())?;
        let steps = steps.iter().enumerate();
        steps
            .map(|(at, step)| Ok((step.fields.clone(), self.diagram.indicator(level, at..at + 1)?)))
            .collect()
    }
}

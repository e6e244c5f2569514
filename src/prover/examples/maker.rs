//! One setting from one list of choices: each given gets a value that suits those before it.

use std::collections::HashMap;

use super::settings::{SLOTS, Settings, ratio};
use crate::kernel::rules::quotient;
use crate::kernel::statement::{Declaration, Setting, Type};
use crate::kernel::term::{Name, Op, Term, fresh_name};

const ENTRIES: &[i64] = &[1, 0, 2, -1, 3, 5, -2, 10];
/// How many values are sought for the entries of a table that the hypotheses bound.
const BOUNDED_ENTRIES: usize = 5;
const WEIGHTS: &[i64] = &[1, 2, 3, 4, 9, 19, 99];
const SIZES: &[usize] = &[2, 3, 1, 4, 5];
const ALPHABETS: &[&str] = &["abcde", "xyzwv", "stuvw", "klmno"];

fn table(keys: Vec<Term>, values: Vec<Term>) -> Term {
    Term::op(Op::Table, Vec::from_iter(keys.into_iter().zip(values).flat_map(|(key, value)| [key, value])))
}

/// The term with some declared names replaced by values.
fn with_values(term: &Term, values: &[(Name, Term)]) -> Term {
    match values.iter().find(|(name, _)| term.is_call_of(name)) {
        Some((_, value)) => value.clone(),
        None => term.with_children(term.children().iter().map(|child| with_values(child, values)).collect()),
    }
}

struct Maker<'a, 't> {
    of: &'a Settings<'t>,
    setting: Setting,
    choices: &'a [usize],
    used: usize,
    sets: usize,
    members: HashMap<Term, Vec<Term>>,
    /// The numbers that an entry of the current table may be.
    entries: Vec<Term>,
}

impl Settings<'_> {
    pub fn make(&self, choices: &[usize]) -> Option<Setting> {
        let mut maker = Maker {
            of: self,
            setting: Setting::default(),
            choices: &[],
            used: 0,
            sets: 0,
            members: HashMap::new(),
            entries: vec![],
        };
        for ((name, kind), choices) in self.open.iter().zip(choices.chunks(SLOTS)) {
            (maker.choices, maker.used) = (choices, 0);
            maker.entries = maker.entries_for(name, kind);
            let value = maker.forced(name).or_else(|| maker.value(Some(name), kind))?;
            maker.setting.bindings.push((name.clone(), value));
        }
        Some(maker.setting)
    }
}

impl Maker<'_, '_> {
    fn pick<T: Clone>(&mut self, options: &[T], offset: usize) -> Option<T> {
        self.used += 1;
        options.get((self.choices[(self.used - 1) % SLOTS] + offset).checked_rem(options.len())?).cloned()
    }

    fn is_settled(&self, term: &Term) -> bool {
        let uses = self.of.theory.uses(&with_values(term, &self.setting.bindings));
        !uses.unknowns && !uses.draws && term.free_variables().is_empty()
    }

    /// The value that an equation among the hypotheses leaves for a given, once the earlier ones have theirs.
    fn forced(&self, name: &Name) -> Option<Term> {
        let own = Term::named(name);
        self.of.hypotheses.iter().find_map(|hypothesis| {
            let [a, b] = hypothesis.as_op(Op::Eq)? else { return None };
            let gap = with_values(&a.minus(b), &self.setting.bindings);
            let other =
                [(a, b), (b, a)].into_iter().find(|(side, _)| **side == own).map(|(_, other)| other.clone());
            let root = || match &quotient(&gap).ok()?.numerator().coefficients(&own)?[..] {
                [offset, slope] if slope.as_rational().is_some() => {
                    Some(offset.negated().over(slope).ok()?.to_term())
                }
                _ => None,
            };
            let is_given = |term: &Term| self.of.open.iter().any(|(open, _)| term.is_call_of(open));
            // A definition may hide unknowns that are only set later, which the kernel then puts in order.
            let is_usable = |value: &Term| {
                let value = with_values(value, &self.setting.bindings);
                !value.any(&mut |part| is_given(part))
                    && value.free_variables().is_empty()
                    && !self.of.theory.uses(&value).draws
            };
            let value = other.or_else(root).filter(is_usable)?;
            let settled = with_values(&value, &self.setting.bindings);
            let evaluated = self.of.context.evaluate(&settled).ok().filter(|_| self.is_settled(&value));
            Some(evaluated.map_or(value, |value| value.to_term()))
        })
    }

    /// Whether no hypothesis that can be told already rules this value out.
    fn allows(&self, name: &Name, value: &Term) -> bool {
        let values = [&self.setting.bindings[..], &[(name.clone(), value.clone())]].concat();
        let (context, own) = (&self.of.context, Term::named(name));
        let about = self.of.hypotheses.iter().filter(|hypothesis| hypothesis.contains(&own));
        about.map(|hypothesis| with_values(hypothesis, &values)).all(|hypothesis| {
            let uses = self.of.theory.uses(&hypothesis);
            uses.unknowns
                || uses.draws
                || context.evaluate(&hypothesis).and_then(|value| value.truth()).unwrap_or(true)
        })
    }

    pub(super) fn number(&mut self, name: &Name, is_whole: bool) -> Option<Term> {
        let options = self.of.numbers[usize::from(is_whole)].iter().cloned();
        let wanted = self.choices[0];
        let allowed = options.filter(|option| self.allows(name, option));
        let allowed = Vec::from_iter(allowed.take(wanted + 1));
        self.pick(&allowed, 0)
    }

    /// First those that the hypotheses allow at every key at once, as they may bound the whole table.
    fn entries_for(&mut self, name: &Name, kind: &Type) -> Vec<Term> {
        let plain = Vec::from_iter(ENTRIES.iter().map(|&entry| Term::number(entry)));
        let sets = kind.sets().into_iter().map(|set| self.members(set)).collect::<Option<Vec<_>>>();
        let is_whole = *kind.innermost() == Type::Int;
        let Some(sets) =
            sets.filter(|sets| !sets.is_empty() && (is_whole || *kind.innermost() == Type::Real))
        else {
            return plain;
        };
        let everywhere = |entry: &Term| {
            sets.iter().rfold(entry.clone(), |entry, keys| table(keys.clone(), vec![entry; keys.len()]))
        };
        let is_allowed = |entry: &Term| self.allows(name, &everywhere(entry));
        let (mut allowed, others): (Vec<_>, Vec<_>) = plain.iter().cloned().partition(is_allowed);
        let further = self.of.numbers[usize::from(is_whole)].iter().filter(|entry| !plain.contains(entry));
        let missing = BOUNDED_ENTRIES.saturating_sub(allowed.len());
        allowed.extend(further.filter(|entry| is_allowed(entry)).take(missing).cloned());
        [allowed, others].concat()
    }

    fn members(&mut self, set: &Term) -> Option<Vec<Term>> {
        if !self.members.contains_key(set) {
            let settled = with_values(self.of.theory.reveal(set), &self.setting.bindings);
            let value = self.of.context.evaluate(&settled).ok()?;
            self.members
                .insert(set.clone(), value.members().ok()?.iter().map(|member| member.to_term()).collect());
        }
        self.members.get(set).cloned().filter(|members| !members.is_empty())
    }

    /// `name` is given for a whole given, and not for an entry of a table.
    fn value(&mut self, name: Option<&Name>, kind: &Type) -> Option<Term> {
        match (kind, name) {
            (Type::Int | Type::Real, Some(name)) => self.number(name, *kind == Type::Int),
            (Type::Int | Type::Real, None) => self.pick(&self.entries.clone(), self.used % 3),
            (Type::Set, _) => {
                self.sets += 1;
                let letters = ALPHABETS[(self.sets - 1) % ALPHABETS.len()].chars().take(self.pick(SIZES, 0)?);
                let label = |letter: char| {
                    fresh_name(&letter.to_string().into(), |word| self.of.theory.is_taken(word))
                };
                Some(Term::op(Op::Set, Vec::from_iter(letters.map(label).map(Term::label))))
            }
            (Type::Member(set), _) => self.members(set).and_then(|members| self.pick(&members, self.used)),
            (Type::Table(set, entry), _) => {
                let keys = self.members(set)?;
                let values = keys.iter().map(|_| self.value(None, entry)).collect::<Option<_>>()?;
                Some(table(keys, values))
            }
            (Type::Law(set) | Type::Policy(set), _) => {
                let keys = self.members(set)?;
                let masses = self.masses(keys.len(), matches!(kind, Type::Policy(_)))?;
                Some(table(keys, masses))
            }
        }
    }

    fn masses(&mut self, count: usize, moves: bool) -> Option<Vec<Term>> {
        let weights = (0..count).map(|_| self.pick(WEIGHTS, 0)).collect::<Option<Vec<_>>>()?;
        let mut masses =
            Vec::from_iter(weights.iter().map(|&weight| Term::number(ratio(weight, weights.iter().sum()))));
        if let Some(shift) = (moves && count > 1).then(|| self.shift()).flatten() {
            let positions = Vec::from_iter(0..count);
            let up = self.pick(&positions, 0)?;
            let down = (up + self.pick(&positions[1..], 0)?) % count;
            masses[up] = masses[up].binary(Op::Add, &shift);
            masses[down] = masses[down].minus(&shift);
        }
        Some(masses)
    }

    /// A term that is 0 here and has slope 1. Without a param in the file, the setting gets its own.
    fn shift(&mut self) -> Option<Term> {
        let Some(param) = self.of.theory.params().first() else {
            let name = fresh_name(&"theta".into(), |word| self.of.theory.is_taken(word));
            self.setting.declarations =
                vec![Declaration::Param { name: name.clone(), value: Some(Term::number(0)) }];
            return Some(Term::call(name, vec![]));
        };
        let mut coordinate = Term::named(param);
        while let Some(key) =
            self.of.context.evaluate(&coordinate).ok()?.members().ok().and_then(<[_]>::first)
        {
            coordinate = coordinate.binary(Op::Lookup, &key.to_term());
        }
        Some(coordinate.minus(&Term::op(Op::Detach, [coordinate.clone()])))
    }
}

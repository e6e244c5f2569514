//! The keys of sets and tables.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Value, check_length};
use crate::kernel::error::{Result, brief, unshown};

/// So many keys are searched in turn.
const FEW_KEYS: usize = 8;

/// Distinct keys in the order that they were written. Equality ignores the order.
#[derive(Debug, Default)]
pub struct Keys {
    list: Vec<Value>,
    /// Empty while the list is short.
    positions: FxHashMap<Value, usize>,
}

#[derive(Debug)]
pub struct Table {
    pub keys: Arc<Keys>,
    pub values: Vec<Value>,
}

impl Keys {
    /// The position of the key, which is added if it is new.
    pub fn insert(&mut self, key: &Value) -> Result<usize> {
        if let Some(position) = self.position(key)? {
            return Ok(position);
        }
        check_length(self.list.len() + 1)?;
        self.list.push(key.clone());
        if self.list.len() > FEW_KEYS {
            self.positions.reserve(self.list.capacity() - self.positions.len());
            for position in self.positions.len()..self.list.len() {
                self.positions.insert(self.list[position].clone(), position);
            }
        }
        Ok(self.list.len() - 1)
    }

    pub(super) fn with_room(count: usize) -> Keys {
        Keys { list: Vec::with_capacity(count), ..Keys::default() }
    }

    pub fn distinct(keys: &[Value]) -> Result<Arc<Keys>> {
        let mut distinct = Keys::with_room(keys.len().min(1 << 12));
        keys.iter().try_for_each(|key| distinct.insert(key).map(drop))?;
        Ok(Arc::new(distinct))
    }

    pub fn position(&self, key: &Value) -> Result<Option<usize>> {
        match self.find(key) {
            None if !key.is_key() => {
                unshown(format!("which key {} is: a key must be a fixed rational", brief(&key.to_term())))
            }
            found => Ok(found),
        }
    }

    /// What is identical to a key is one.
    fn find(&self, key: &Value) -> Option<usize> {
        if self.positions.is_empty() {
            self.list.iter().position(|own| own == key)
        } else {
            self.positions.get(key).copied()
        }
    }

    pub fn list(&self) -> &[Value] {
        &self.list
    }
}

impl PartialEq for Keys {
    fn eq(&self, other: &Keys) -> bool {
        std::ptr::eq(self, other)
            || self.list.len() == other.list.len() && self.list.iter().all(|key| other.find(key).is_some())
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Table) -> bool {
        self.keys == other.keys
            && self.entries().all(|(key, value)| matches!(other.get(key), Ok(Some(own)) if own == value))
    }
}

impl Eq for Keys {}
impl Eq for Table {}

fn hash_in_any_order(items: impl Iterator<Item = impl Hash>, state: &mut impl Hasher) {
    state.write_u64(items.fold(0, |total, item| {
        // Without mixing, the sum would be nearly linear in the items' parts.
        let hash = FxBuildHasher.hash_one(item);
        total.wrapping_add((hash ^ hash >> 29).wrapping_mul(hash | 1))
    }));
}

impl Hash for Keys {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash_in_any_order(self.list.iter(), state);
    }
}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash_in_any_order(self.entries(), state);
    }
}

impl Table {
    pub fn entries(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.keys.list.iter().zip(&self.values)
    }

    pub fn get(&self, key: &Value) -> Result<Option<&Value>> {
        Ok(self.keys.position(key)?.and_then(|position| self.values.get(position)))
    }
}

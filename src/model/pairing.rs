//! Which stored block each written block continues.

use super::compare::same_text;
use super::schema::{Attribute, Nested, Nesting, Unset};
use super::value::{Object, Value};
use super::{compare, link};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    Is(usize),
    New,
    /// It holds an unknown, so it may be any stored block that is left over, or a new one.
    Undecided,
}

impl Match {
    pub fn index(self) -> Option<usize> {
        if let Self::Is(index) = self { Some(index) } else { None }
    }

    pub fn of<'a>(self, stored: &[&'a Object]) -> Option<&'a Object> {
        stored.get(self.index()?).copied()
    }
}

/// Blocks pair by their key if they have one, in a set by their contents, and otherwise by position.
pub fn pair(nested: &Nested, stored: &[&Object], written: &[&Object]) -> Vec<Match> {
    if !nested.key.is_empty() {
        let undecided = |block: &Object| key(nested, block).is_some_and(|(_, key)| key.is_unknown());
        return pair_by(stored, written, undecided, |one, other| likeness_of_keys(nested, one, other));
    }
    if is_bag(nested) {
        return pair_by(stored, written, Object::has_unknown, |one, other| u8::from(fits(nested, one, other)));
    }
    (0..written.len()).map(|index| if index < stored.len() { Match::Is(index) } else { Match::New }).collect()
}

/// The stored blocks that no written block continues.
pub fn left_over<'a>(stored: &[&'a Object], pairs: &[Match]) -> Vec<&'a Object> {
    let is_left = |(index, _): &(usize, &&Object)| !pairs.contains(&Match::Is(*index));
    stored.iter().enumerate().filter(is_left).map(|(_, block)| *block).collect()
}

/// Whether the blocks have no identity but their contents.
pub fn is_bag(nested: &Nested) -> bool {
    nested.nesting == Nesting::Set && nested.api_list && nested.key.is_empty()
}

/// The name that stands for a keyed block, whatever the spelling of its key.
pub fn label<'a>(nested: &Nested, block: &'a Object) -> Option<&'a str> {
    key(nested, block)?.1.as_str().map(link::name)
}

fn key<'a>(nested: &Nested, block: &'a Object) -> Option<(Option<&'static Attribute>, &'a Value)> {
    let mut keys = nested.key.iter().map(|dotted| (nested.block.attribute(dotted), block.lookup(dotted)));
    keys.find(|(_, value)| !value.is_blank())
}

/// 2 for the same spelling, 1 for another spelling of the same, 0 for different keys.
fn likeness_of_keys(nested: &Nested, stored: &Object, written: &Object) -> u8 {
    let (Some((stored_by, Value::String(stored))), Some((written_by, Value::String(written)))) =
        (key(nested, stored), key(nested, written))
    else {
        return 0;
    };
    if link::path(stored) == link::path(written) {
        return 2;
    }
    u8::from(stored_by.into_iter().chain(written_by).any(|attribute| same_text(attribute, stored, written)))
}

/// Whether a written block says nothing that the stored one does not.
fn fits(nested: &Nested, stored: &Object, written: &Object) -> bool {
    nested.block.attributes.iter().filter(|inner| !inner.is_output()).all(|inner| {
        let (stored, written) = (stored.field(inner.name), written.field(inner.name));
        match inner.unset {
            Unset::Keep if written.is_blank() => true,
            Unset::Default(default) if written.is_null() => compare::same(inner, stored, &default.value()),
            _ => compare::same(inner, stored, written),
        }
    })
}

fn pair_by(
    stored: &[&Object],
    written: &[&Object],
    undecided: impl Fn(&Object) -> bool,
    likeness: impl Fn(&Object, &Object) -> u8,
) -> Vec<Match> {
    let mut pairs: Vec<_> =
        written.iter().map(|block| if undecided(block) { Match::Undecided } else { Match::New }).collect();
    let mut taken = vec![false; stored.len()];
    for needed in [2, 1] {
        for (pair, block) in pairs.iter_mut().zip(written).filter(|(pair, _)| **pair == Match::New) {
            let mut free = stored.iter().zip(&mut taken).enumerate().filter(|(_, (_, taken))| !**taken);
            if let Some((index, (_, taken))) = free.find(|(_, (stored, _))| likeness(stored, block) >= needed) {
                (*pair, *taken) = (Match::Is(index), true);
            }
        }
    }
    pairs
}

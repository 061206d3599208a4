//! Whether a stored value and a written one mean the same.

use super::schema::{Attribute, Nesting, Read, Shape};
use super::value::{Object, Value};
use super::{link, pairing};

/// An unknown is the same as nothing.
pub fn same(attribute: &Attribute, stored: &Value, written: &Value) -> bool {
    if stored.is_unknown() || written.is_unknown() {
        return false;
    }
    match attribute.shape {
        Shape::Scalar(_) if attribute.read == Read::IfManaged => stored == written,
        Shape::Scalar(_) => same_scalar(attribute, stored, written),
        Shape::List(_) if !attribute.unordered => {
            let (stored, written) = (stored.items(), written.items());
            stored.len() == written.len()
                && stored.iter().zip(written).all(|(one, other)| same_scalar(attribute, one, other))
        }
        Shape::List(_) | Shape::Set(_) => {
            let (stored, written) = (stored.items(), written.items());
            stored.iter().all(|one| written.iter().any(|other| same_scalar(attribute, one, other)))
                && written.iter().all(|other| stored.iter().any(|one| same_scalar(attribute, one, other)))
        }
        Shape::Map(_) => !written.has_unknown() && stored.entries() == written.entries(),
        Shape::Nested(nested) => {
            let (stored, written): (Vec<_>, Vec<_>) = (stored.objects().collect(), written.objects().collect());
            let pairs = pairing::pair(nested, &stored, &written);
            let is_same = |(position, (pair, block)): (usize, (&pairing::Match, &&Object))| {
                let in_place = nested.nesting == Nesting::Set || pair.index() == Some(position);
                in_place && pair.of(&stored).is_some_and(|stored| same_block(attribute, stored, block))
            };
            stored.len() == written.len() && pairs.iter().zip(&written).enumerate().all(is_same)
        }
    }
}

/// Compares two blocks of `attribute`, leaving outputs aside.
pub fn same_block(attribute: &Attribute, stored: &Object, written: &Object) -> bool {
    let inputs =
        attribute.nested().into_iter().flat_map(|nested| nested.block.attributes).filter(|inner| !inner.is_output());
    inputs.into_iter().all(|inner| same(inner, stored.field(inner.name), written.field(inner.name)))
}

pub fn same_scalar(attribute: &Attribute, stored: &Value, written: &Value) -> bool {
    match (stored, written) {
        (Value::Unknown, _) | (_, Value::Unknown) => false,
        _ if stored == written || (stored.is_blank() && written.is_blank()) => true,
        (Value::Decimal(_), _) | (_, Value::Decimal(_)) => stored.as_float() == written.as_float(),
        (Value::String(_), _) | (_, Value::String(_)) => {
            same_text(attribute, stored.as_str().unwrap_or_default(), written.as_str().unwrap_or_default())
        }
        _ => false,
    }
}

pub fn same_text(attribute: &Attribute, stored: &str, written: &str) -> bool {
    match attribute.format {
        Some(format) => (format.same)(stored, written),
        None if attribute.link.is_some() => link::same(stored, written),
        None => stored == written,
    }
}

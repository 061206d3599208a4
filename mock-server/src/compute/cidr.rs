//! IPv4 ranges.

use std::fmt;
use std::net::Ipv4Addr;

use super::refusal::{Outcome, invalid};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cidr {
    first: u32,
    pub prefix: u8,
}

impl Cidr {
    /// A bare address is a range of one.
    pub fn parse(field: &str, text: &str) -> Outcome<Self> {
        let (address, prefix) = text.split_once('/').unwrap_or((text, "32"));
        let parts = address.parse::<Ipv4Addr>().ok().zip(prefix.parse().ok().filter(|prefix| *prefix <= 32));
        let range = parts.map(|(address, prefix)| Self { first: address.to_bits(), prefix });
        let aligned = range.filter(|range| u64::from(range.first).is_multiple_of(range.size()));
        aligned.ok_or_else(|| invalid(field, text, "Must be a CIDR address range with no host bits set."))
    }

    pub fn size(self) -> u64 {
        1 << (32 - self.prefix)
    }

    /// The address at an offset below `size`.
    pub fn address(self, offset: u64) -> Ipv4Addr {
        Ipv4Addr::from_bits(self.first + (offset % self.size()) as u32)
    }

    pub fn contains(self, other: Self) -> bool {
        self.prefix <= other.prefix && other.first >= self.first && u64::from(other.first - self.first) < self.size()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.contains(other) || other.contains(self)
    }

    /// The last range with this prefix length within this one, if it fits.
    pub fn last_part(self, prefix: u8) -> Option<Self> {
        let part = Self { first: 0, prefix };
        (self.prefix..=32)
            .contains(&prefix)
            .then(|| Self { first: self.address(self.size() - part.size()).to_bits(), prefix })
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.address(0), self.prefix)
    }
}

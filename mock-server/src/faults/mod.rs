//! Fault injection: which requests go wrong, by script or at a seeded rate.

mod fault;
mod syntax;

use std::time::Duration;

pub use fault::Fault;
pub use syntax::{SyntaxError, parse_duration};

use crate::MockServer;
use crate::error::ApiError;
use crate::pattern::Pattern;
use crate::reply::Reply;
use crate::request::Request;
use crate::world::World;

/// A scripted fault. As made, it hits the next request to Compute Engine or Cloud SQL, once.
#[derive(Clone, Debug)]
pub struct Rule {
    fault: Fault,
    pattern: Option<Pattern>,
    to_skip: usize,
    to_fire: usize,
}

impl Rule {
    pub fn new(fault: Fault) -> Self {
        Self { fault, pattern: None, to_skip: 0, to_fire: 1 }
    }

    /// Counts and hits only such requests, those for tokens included.
    ///
    /// `path` is the whole path without the query; in it and in `method`, `*` stands for any run of characters.
    pub fn matching(self, method: &str, path: &str) -> Self {
        Self { pattern: Some(Pattern::new(method, path)), ..self }
    }

    /// Starts at the `n`th request from now; the next one is the first.
    pub fn nth(self, n: usize) -> Self {
        Self { to_skip: n.saturating_sub(1), ..self }
    }

    pub fn times(self, count: usize) -> Self {
        Self { to_fire: count, ..self }
    }

    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }

    /// Counts the request, and says whether its turn has come.
    fn is_due(&mut self, request: &Request) -> bool {
        let matches = self.pattern.as_ref().map_or_else(|| is_api_call(request), |pattern| pattern.matches(request));
        if !matches || !self.fault.applies_to(request) {
            return false;
        }
        let due = self.to_skip == 0 && self.to_fire > 0;
        self.to_skip = self.to_skip.saturating_sub(1);
        due
    }
}

struct Lottery {
    rate: f64,
    state: u64,
    faults: Vec<Fault>,
}

impl Lottery {
    /// SplitMix64, spelled out so that a seed means the same in every release.
    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    fn draw(&mut self, request: &Request) -> Option<Fault> {
        let (chance, pick) = ((self.next() >> 11) as f64 / (1u64 << 53) as f64, self.next() as usize);
        let faults: Vec<&Fault> = self.faults.iter().filter(|fault| fault.applies_to(request)).collect();
        let fault = *faults.get(pick.checked_rem(faults.len())?)?;
        (chance < self.rate).then(|| fault.clone())
    }
}

#[derive(Default)]
pub(crate) struct State {
    rules: Vec<Rule>,
    lottery: Option<Lottery>,
    fired: usize,
}

impl State {
    /// Every rule counts the request, and the oldest that is due gets it.
    fn pick(&mut self, request: &Request) -> Option<Fault> {
        let mut scripted = None;
        for rule in &mut self.rules {
            if rule.is_due(request) && scripted.is_none() {
                rule.to_fire -= 1;
                scripted = Some(rule.fault.clone());
            }
        }
        let fault = scripted.or_else(|| self.lottery.as_mut().filter(|_| is_api_call(request))?.draw(request))?;
        self.fired += 1;
        Some(fault)
    }
}

/// What happens to one request.
#[derive(Default)]
pub(crate) struct Verdict {
    pub delay_before: Duration,
    pub effect: Effect,
    pub delay_after: Duration,
}

#[derive(Default)]
pub(crate) enum Effect {
    #[default]
    None,
    /// The request has no effect and gets this reply.
    Instead(Reply),
    /// The request takes effect, but gets this reply in place of its own.
    After(Reply),
    /// A write is accepted, and its operation fails with this error.
    FailOperation(ApiError),
}

/// Called once for each HTTP request, as it arrives.
pub(crate) fn decide(world: &mut World, request: &Request) -> Verdict {
    world.faults.pick(request).map(|fault| fault.verdict(world, request)).unwrap_or_default()
}

fn is_api_call(request: &Request) -> bool {
    match request.segments().as_slice() {
        ["compute" | "sql", ..] => true,
        ["v1", "projects", project, ..] => *project != "-",
        _ => false,
    }
}

impl MockServer {
    pub fn inject(&self, rule: Rule) {
        self.world().faults.rules.push(rule);
    }

    /// Gives each API request the chance `rate`, from 0 to 1, of meeting one of `faults`, such as
    /// [`Fault::TRANSIENT`]. With the same seed, the same requests in the same order meet the same faults.
    pub fn inject_at_random(&self, rate: f64, seed: u64, faults: &[Fault]) {
        self.world().faults.lottery = Some(Lottery { rate, state: seed, faults: faults.to_vec() });
    }

    /// Ends all fault injection. The count of [`faults_fired`](Self::faults_fired) stays.
    pub fn clear_faults(&self) {
        let faults = &mut self.world().faults;
        faults.rules.clear();
        faults.lottery = None;
    }

    /// How many requests have met a fault since the server started.
    pub fn faults_fired(&self) -> usize {
        self.world().faults.fired
    }
}

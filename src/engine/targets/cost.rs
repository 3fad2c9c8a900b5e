//! The unit of prices.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

/// The price of an op or a program. Arithmetic on it saturates.
///
/// ```
/// use lanefold::Cost;
///
/// assert_eq!(Cost::OP * 2, Cost::percent(200));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost(u64);

impl Cost {
    /// Nothing.
    pub const ZERO: Cost = Cost(0);
    /// One ordinary op.
    pub const OP: Cost = Cost(100);
    /// More than anything else.
    pub const MAX: Cost = Cost(u64::MAX);

    /// This many hundredths of [`Cost::OP`].
    pub const fn percent(hundredths: u64) -> Self {
        Cost(hundredths)
    }

    /// How much more it is than `other`, in hundredths of [`Cost::OP`].
    pub(crate) fn minus(self, other: Cost) -> i64 {
        (i128::from(self.0) - i128::from(other.0)).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// The plain price of what was counted `weight` times.
    pub(crate) fn per(self, weight: u64) -> Cost {
        Cost(self.0 / weight)
    }

    /// In hundredths of [`Cost::OP`], for estimates that share a price out.
    pub(crate) fn as_f64(self) -> f64 {
        self.0 as f64
    }
}

/// In ordinary ops, as in `2.40`.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}", self.0 / 100, self.0 % 100)
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost(self.0.saturating_add(other.0))
    }
}

impl Sub for Cost {
    type Output = Cost;

    fn sub(self, other: Cost) -> Cost {
        Cost(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Cost {
    type Output = Cost;

    fn mul(self, times: u64) -> Cost {
        Cost(self.0.saturating_mul(times))
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::ZERO, Add::add)
    }
}

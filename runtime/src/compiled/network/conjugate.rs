//! Finds conjugate conditionals, by running a coordinate's part of the network on formulas.
//!
//! A coordinate `u` is a normal parameter, the logarithm of a positive one or the logit of a share.
//! If its terms add up to `a u + b u²`, to `a u + b exp(r u)` or to `a u + b softplus(u)`, then its
//! conditional is normal, gamma or beta. So it matters not how a model spells them: a variance or
//! a precision, a linear predictor, or the component that a label picks.

use super::{Id, Local, Operation, Scratch};
use probity_autodiff::{Comparison, Primitive};

/// The conditional of a coordinate `u`. Its arguments may be out of range, if it is improper.
pub enum Conjugate {
    Normal {
        mean: f64,
        sd: f64,
    },
    /// Of `exp(power * u)`.
    Gamma {
        shape: f64,
        rate: f64,
        power: f64,
    },
    /// Of `logistic(u)`.
    Beta {
        a: f64,
        b: f64,
    },
}

const ONE: usize = 0;
const LINEAR: usize = 1;
const SQUARE: usize = 2;
const SOFTPLUS: usize = 3;
const LOGISTIC: usize = 4;
const POWER: usize = 5;

/// A weighted sum of 1, `u`, `u²`, `softplus(u)`, `logistic(u)` and `exp(rate * u)`.
#[derive(Clone, Copy)]
pub struct Form {
    weights: [f64; 6],
    rate: f64,
}

impl Form {
    /// What does not change with `u`, but whose value must not matter.
    const APART: Self = Self::constant(f64::NAN);

    const fn constant(value: f64) -> Self {
        Self { weights: [value, 0.0, 0.0, 0.0, 0.0, 0.0], rate: 0.0 }
    }

    fn with(mut self, part: usize, weight: f64) -> Self {
        self.weights[part] = weight;
        self
    }

    fn power(weight: f64, rate: f64) -> Self {
        match rate == 0.0 {
            true => Self::constant(weight),
            false => Self { rate, ..Self::constant(0.0).with(POWER, weight) },
        }
    }

    /// The weights of these parts, if there are no others.
    #[inline(always)]
    fn only<const N: usize>(&self, parts: [usize; N]) -> Option<[f64; N]> {
        let is_absent = |part: usize| parts.contains(&part) || self.weights[part] == 0.0;
        (0..6).all(is_absent).then(|| parts.map(|part| self.weights[part]))
    }

    fn value(&self) -> Option<f64> {
        self.only([ONE]).map(|[value]| value)
    }

    fn scaled(self, factor: f64) -> Self {
        Self {
            weights: self.weights.map(|weight| if weight == 0.0 { 0.0 } else { weight * factor }),
            ..self
        }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let has_power = |form: &Self| form.weights[POWER] != 0.0;
        let rate = if has_power(&self) { self.rate } else { other.rate };
        let weights = std::array::from_fn(|part| self.weights[part] + other.weights[part]);
        (!has_power(&other) || other.rate == rate).then_some(Self { weights, rate })
    }

    fn times(self, other: Self) -> Option<Self> {
        if let Some(factor) = self.value() {
            Some(other.scaled(factor))
        } else if let Some(factor) = other.value() {
            Some(self.scaled(factor))
        } else if let (Some([a, b]), Some([c, d])) =
            (self.only([ONE, LINEAR]), other.only([ONE, LINEAR]))
        {
            Some(Self::constant(a * c).with(LINEAR, a * d + b * c).with(SQUARE, b * d))
        } else {
            Some(Self::power(
                self.only([POWER])?[0] * other.only([POWER])?[0],
                self.rate + other.rate,
            ))
        }
    }

    fn raised(self, exponent: f64) -> Option<Self> {
        let [weight] = self.only([POWER])?;
        Some(Self::power(weight.powf(exponent), self.rate * exponent))
    }

    fn recip(self) -> Option<Self> {
        self.value().map(|value| Self::constant(value.recip())).or_else(|| self.raised(-1.0))
    }

    fn ln(self) -> Option<Self> {
        if let Some([weight]) = self.only([POWER]) {
            return (weight > 0.0).then(|| Self::constant(weight.ln()).with(LINEAR, self.rate));
        }
        let (weight, linear) = match self.only([ONE, LOGISTIC])? {
            [0.0, share] => (share, 1.0),
            [whole, share] if whole == -share => (whole, 0.0),
            _ => return None,
        };
        (weight > 0.0)
            .then(|| Self::constant(weight.ln()).with(LINEAR, linear).with(SOFTPLUS, -1.0))
    }

    fn ln_1p(self) -> Option<Self> {
        self.plus(Self::constant(1.0))?.ln()
    }

    /// The first if this is `u`, and the second if it is `-u`.
    fn by_sign(self, rising: Self, falling: Self) -> Option<Self> {
        match self.only([LINEAR])? {
            [1.0] => Some(rising),
            [-1.0] => Some(falling),
            _ => None,
        }
    }

    fn softplus(self) -> Option<Self> {
        let softplus = Self::constant(0.0).with(SOFTPLUS, 1.0);
        self.by_sign(softplus, softplus.with(LINEAR, -1.0))
    }

    /// Bounds on its values, which one that is not constant never reaches.
    fn range(&self) -> [f64; 2] {
        let (start, width) = match (self.only([ONE, LOGISTIC]), self.only([ONE, POWER])) {
            (Some([start, width]), _) => (start, width),
            (_, Some([start, weight])) => (start, weight * f64::INFINITY),
            _ => return [f64::NEG_INFINITY, f64::INFINITY],
        };
        [start + width.min(0.0), start + width.max(0.0)]
    }

    /// A comparison that is not between two constants, if `u` has no say in it.
    fn compared(self, comparison: Comparison, other: Self) -> Option<Self> {
        let ([low, high], [other_low, other_high]) = (self.range(), other.range());
        let is_less =
            if high <= other_low { true } else { (other_high <= low).then_some(false)? };
        Some(Self::constant(f64::from(is_less && comparison != Comparison::Equal)))
    }

    fn applied(primitive: Primitive, operand: impl Fn(usize) -> Option<Self>) -> Option<Self> {
        use Primitive::*;
        let (a, b) = (operand(0)?, || operand(1));
        match primitive {
            Add => a.plus(b()?),
            Sub => a.plus(b()?.scaled(-1.0)),
            Neg => Some(a.scaled(-1.0)),
            Mul => a.times(b()?),
            Div => a.times(b()?.recip()?),
            MulAdd => a.times(b()?)?.plus(operand(2)?),
            Square => a.times(a),
            Recip => a.recip(),
            Sqrt => a.raised(0.5),
            Pow => a.raised(b()?.value()?),
            Exp => a.only([ONE, LINEAR]).map(|[start, rate]| Self::power(start.exp(), rate)),
            Ln => a.ln(),
            Ln1p => a.ln_1p(),
            XLnY => Some(b()?.ln()?.scaled(a.value()?)),
            XLn1pY => Some(b()?.ln_1p()?.scaled(a.value()?)),
            Softplus => a.softplus(),
            LnLogistic => Some(a.scaled(-1.0).softplus()?.scaled(-1.0)),
            Logistic => a.by_sign(
                Self::constant(0.0).with(LOGISTIC, 1.0),
                Self::constant(1.0).with(LOGISTIC, -1.0),
            ),
            _ => None,
        }
    }
}

impl Local {
    /// The conditional of a coordinate, if it is conjugate at the current values of the others.
    pub fn conjugate(&self, coordinate: usize, scratch: &mut Scratch) -> Option<Conjugate> {
        let own = Form::constant(0.0).with(LINEAR, 1.0);
        let total = self.form(coordinate, (coordinate as Id, own), scratch)?;
        if let Some([_, linear, square]) = total.only([ONE, LINEAR, SQUARE]) {
            Some(Conjugate::Normal { mean: -0.5 * linear / square, sd: (-0.5 / square).sqrt() })
        } else if let Some([_, linear, weight]) = total.only([ONE, LINEAR, POWER]) {
            Some(Conjugate::Gamma { shape: linear / total.rate, rate: -weight, power: total.rate })
        } else {
            let [_, a, softplus] = total.only([ONE, LINEAR, SOFTPLUS])?;
            Some(Conjugate::Beta { a, b: -softplus - a })
        }
    }

    /// The concentration of one element of a simplex, if its part of the conditional is that of a
    /// Dirichlet. `coordinate` is any of the simplex's, since each reaches all its elements.
    pub fn concentration(
        &self,
        coordinate: usize,
        element: Id,
        scratch: &mut Scratch,
    ) -> Option<f64> {
        let total = self.form(coordinate, (element, Form::power(1.0, 1.0)), scratch)?;
        total
            .only([ONE, LINEAR])
            .map(|[_, exponent]| exponent + 1.0)
            .filter(|alpha| !alpha.is_nan())
    }

    /// The sum of a coordinate's terms, where one node has a given form. If that node is not the
    /// coordinate, whatever else is made from the coordinate stands apart.
    fn form(
        &self,
        coordinate: usize,
        (seed, own): (Id, Form),
        scratch: &mut Scratch,
    ) -> Option<Form> {
        let (Scratch { values, places, forms }, reach) = (scratch, &self.reach[coordinate]);
        let form_of = |id: Id, places: &[u32], forms: &[Option<Form>]| match places[id as usize] {
            0 => Some(Form::constant(values[id as usize])),
            place => forms[place as usize - 1],
        };
        let nodes = || [coordinate as Id].into_iter().chain(reach.nodes.iter().copied());
        forms.clear();
        for id in nodes() {
            let (operation, operands) = self.network.node(id as usize);
            forms.push(match id == seed {
                true => Some(own),
                false => self
                    .computed(operation, operands.len(), |k| form_of(operands[k], places, forms)),
            });
            places[id as usize] = forms.len() as u32;
        }
        let add = |sum: Form, &(term, weight): &(Id, f64)| {
            sum.plus(form_of(term, places, forms)?.scaled(weight))
        };
        let total = reach.terms.iter().try_fold(Form::constant(0.0), add);
        nodes().for_each(|id| places[id as usize] = 0);
        total
    }

    fn computed(
        &self,
        operation: Operation,
        count: usize,
        operand: impl Fn(usize) -> Option<Form>,
    ) -> Option<Form> {
        let value = |k: usize| operand(k)?.value();
        let known = |k: usize| value(k).filter(|value| !value.is_nan());
        match operation {
            Operation::Given => Some(Form::APART),
            Operation::Pick if let Some(choice) = known(0) => {
                operand(Operation::picked(choice, count))
            }
            _ if (0..count).all(|k| value(k).is_some()) => {
                Some(match (0..count).all(|k| known(k).is_some()) {
                    true => Form::constant(operation.value(
                        count,
                        |k| known(k).unwrap_or(0.0),
                        self.network.outside,
                    )),
                    false => Form::APART,
                })
            }
            Operation::Apply(primitive) => Form::applied(primitive, operand),
            Operation::Compare(comparison) => operand(0)?.compared(comparison, operand(1)?),
            Operation::Sum => {
                (0..count).try_fold(Form::constant(0.0), |sum, k| sum.plus(operand(k)?))
            }
            _ => None,
        }
    }
}

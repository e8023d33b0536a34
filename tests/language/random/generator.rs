//! Writes random well-typed models on the shared table, whose densities are finite everywhere.
//!
//! What is carried from one iteration to the next is damped, so that rounding errors do not grow.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use std::ops::Range;

const ARGUMENTS: &str = "J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], \
    position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], \
    count: [u64; n], gaps: [Option<f64>; n]";

const SIZES: [&str; 6] = ["n", "n", "J", "3", "k", "groups"];

/// Data that maps positions of one size to positions of another.
const GATHERS: [(&str, &str, &str); 3] =
    [("position", "n", "J"), ("group", "n", "groups"), ("parent", "J", "3")];

/// A value, or an index into arrays, of some size. A scalar has the size `""`.
#[derive(Clone)]
struct Named {
    text: String,
    size: &'static str,
}

#[derive(Clone, Default)]
struct Scope {
    values: Vec<Named>,
    mutables: Vec<Named>,
    indices: Vec<Named>,
    /// Inside a loop over the rows, nothing else goes over them.
    in_rows: bool,
    /// Under a branch, where no parameter can be declared.
    branched: bool,
    depth: usize,
}

struct Writer {
    rng: Xoshiro256PlusPlus,
    scope: Scope,
    names: usize,
    text: String,
}

impl Writer {
    fn below(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count)
    }

    fn one_of<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.rng).unwrap().clone()
    }

    fn of_size(&mut self, options: fn(&Scope) -> &[Named], size: &str) -> Option<String> {
        let fitting: Vec<_> =
            options(&self.scope).iter().filter(|named| named.size == size).collect();
        // The later of two, since recent names make longer chains.
        let count = Some(fitting.len()).filter(|&count| count > 0)?;
        let chosen = self.rng.random_range(0..count).max(self.rng.random_range(0..count));
        Some(fitting[chosen].text.clone())
    }

    fn name(&mut self, stem: &str, size: &'static str) -> Named {
        self.names += 1;
        Named { text: format!("{stem}{}", self.names), size }
    }

    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.scope.depth + 2));
    }

    fn constant(&mut self) -> String {
        format!("{:.2}", self.rng.random_range(0.1..1.5))
    }

    fn size(&mut self) -> &'static str {
        self.one_of(&SIZES[if self.scope.in_rows { 2 } else { 0 }..])
    }

    fn index(&mut self, size: &str) -> Option<String> {
        let own = self.of_size(|scope| &scope.indices, size);
        let gather = GATHERS.iter().find(|gather| gather.2 == size);
        let gathered =
            gather.and_then(|(name, from, _)| Some(format!("{name}[{}]", self.index(from)?)));
        let fixed = matches!(size, "3" | "J").then(|| self.below(3).to_string());
        let turned = own.as_ref().map(|i| format!("({i} + 1) % {size}"));
        match self.below(8) {
            0 => turned.or(fixed),
            1 => own.map(|i| format!("{size} - 1 - ({i})")).or(fixed),
            2..5 => gathered.or(own).or(fixed),
            _ => own.or(gathered).or(fixed),
        }
    }

    fn element(&mut self) -> Option<String> {
        let size = self.one_of(&SIZES);
        let (array, index) = (self.of_size(|scope| &scope.values, size)?, self.index(size)?);
        Some(match self.index("k").filter(|_| size == "n" && self.below(2) == 0) {
            Some(column) => format!("X[{index}][{column}]"),
            None => format!("{array}[{index}]"),
        })
    }

    fn condition(&mut self) -> String {
        match (self.below(6), self.index("n")) {
            (0, Some(i)) => format!("flag[{i}]"),
            (1, Some(i)) => format!("gaps[{i}].is_some() && x[{i}] < 0.5"),
            (2, Some(i)) => format!("count[{i}] == 0 || {} > 0.123", self.value("", 1)),
            // The offset keeps rounding from deciding between two equal values.
            _ => format!("{} < {} + 0.0123", self.value("", 1), self.value("", 0)),
        }
    }

    fn leaf(&mut self, size: &'static str) -> String {
        let found = match (size, self.below(8)) {
            ("", 0) => Some(self.constant()),
            ("", 1..6) => self.element().or_else(|| self.element()),
            ("n", 0) => self.of_size(|scope| &scope.values, "k").map(|v| format!("X.dot({v})")),
            ("k", 0..3) => self.index("n").map(|i| format!("X[{i}]")),
            ("3", 0..3) => {
                Some(format!("[{}, {}, {}]", self.leaf(""), self.leaf(""), self.leaf("")))
            }
            (_, 1..4) => {
                let (name, from, to) = self.one_of(&GATHERS);
                self.of_size(|scope| &scope.values, to)
                    .filter(|_| from == size)
                    .map(|v| format!("{v}[{name}]"))
            }
            _ => None,
        };
        found.or_else(|| self.of_size(|scope| &scope.values, size)).unwrap()
    }

    /// An expression of this size.
    fn value(&mut self, size: &'static str, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(size) };
        let other_size = if self.below(2) == 0 { size } else { "" };
        let [a, b] = [size, other_size].map(|size| self.value(size, depth));
        match (self.below(16), size) {
            (0..3, _) => format!("({a} + {b})"),
            (3, _) => format!("({b} - {a})"),
            (4..7, _) => format!("({a} * {b})"),
            (7, _) => format!("({a} / (1.0 + {b}.powi(2)))"),
            (8, _) => format!("{a}.{}", self.one_of(&["sin()", "tanh().exp()", "powi(2).ln_1p()"])),
            (9, _) => format!("{}({a})", self.one_of(&["logistic", "softplus", "erf"])),
            (10, _) => format!("{a}.max({b} + 0.0123)"),
            (11, "") => {
                format!("{{ let t = {a}; if t > 0.234 {{ t.ln() * t.sqrt() }} else {{ {b} }} }}")
            }
            (12, _) => {
                format!("(if {} {{ {a} }} else {{ {} }})", self.condition(), self.leaf(size))
            }
            (_, "") => {
                let over = self.size();
                let terms = self.value(over, depth.min(1));
                match self.below(4) {
                    0 if !matches!(over, "n" | "k") => format!("{terms}.ln_sum_exp()"),
                    1 => format!("({terms}.dot({}) / ({over} + 1) as f64)", self.leaf(over)),
                    _ => format!("({terms}.sum() / ({over} + 1) as f64)"),
                }
            }
            (13, _) => {
                format!("{a}.{}", self.one_of(&["rev()", "cumulative_sum().tanh()", "softmax()"]))
            }
            _ => {
                let (index, outer) = (self.name("i", size), self.scope.clone());
                self.scope.in_rows |= size == "n";
                self.scope.indices.push(index.clone());
                let element = self.value("", depth + 1);
                self.scope = outer;
                format!("(0..{size}).map(|{}| {element})", index.text)
            }
        }
    }

    fn assignment(&mut self) -> Option<String> {
        let usable = |named: &&Named| !(self.scope.in_rows && named.size == "n");
        let whole = self.scope.mutables.iter().filter(usable).count() == self.scope.mutables.len();
        let Named { mut text, mut size } = self.scope.mutables.choose(&mut self.rng)?.clone();
        if !size.is_empty() {
            match (self.index(size), GATHERS.iter().find(|gather| gather.2 == size)) {
                (Some(index), _) if !whole || self.below(4) > 0 => {
                    (text, size) = (format!("{text}[{index}]"), "")
                }
                _ if !whole => return None,
                (_, Some(&(name, from, _))) if !self.scope.in_rows && self.below(2) == 0 => {
                    (text, size) = (format!("{text}[{name}]"), from);
                }
                _ => {}
            }
        }
        let value = self.value(size, 2);
        Some(match self.below(6) {
            0 => format!("{text} += 0.01 * {value}.tanh();"),
            1 => format!("{text} *= logistic(0.2 * {value});"),
            3 => format!("{text} = 0.6 * logistic(a) * {text} + 0.1 * {value}.tanh();"),
            2 => format!("{text} = 0.3 * {value}.tanh();"),
            _ => format!("{text} = 0.5 * {text} + 0.1 * {value}.tanh();"),
        })
    }

    fn observation(&mut self) -> Option<String> {
        let (at, size) = match self.index("n") {
            Some(index) => (format!("[{index}]"), ""),
            None if self.scope.in_rows => return None,
            None => (String::new(), "n"),
        };
        let (mean, spread) = (self.value(size, 2), self.value(size, 0));
        Some(match self.below(8) {
            0 => format!("y{at} ~ Normal({mean}, s);"),
            1 => format!("y{at} ~ Normal({} * x{at} + {spread}, s * exposure{at});", self.leaf("")),
            2 => format!("gaps{at} ~ StudentT(4.0, {mean}, 0.5 + softplus({spread}));"),
            3 => format!("flag{at} ~ Bernoulli(logistic({mean}));"),
            4 => format!("count{at} ~ Poisson(exposure{at} * {mean}.tanh().exp());"),
            5 => format!("count{at} ~ NegativeBinomial(0.1 + softplus({mean}), s);"),
            6 => format!("y{at} ~ Normal({mean}, s).right_censored(flag{at});"),
            _ => {
                format!("y{at} ~ Mixture([0.3, 0.7], [Normal({mean}, s), Normal({spread}, 2.0)]);")
            }
        })
    }

    /// A likelihood that is linear in the data, whose rows the optimiser may merge or factor.
    fn regression(&mut self) {
        let mut terms = Vec::new();
        for _ in 0..=self.below(4) {
            let scalar = self.value("", 1);
            let coefficient = self.one_of(&[
                &*scalar,
                "a",
                "w[1]",
                "u[position[i]]",
                "g[group[i]]",
                "w[parent[position[i]]]",
            ]);
            terms.push(match self.below(6) {
                0 => format!("{coefficient} * x[i]"),
                1 => format!("{coefficient} * flag[i] as f64"),
                2 => format!("(count[i] as f64 - 2.0) * {coefficient} / 3.0"),
                3 => "X[i].dot(b)".to_owned(),
                _ => coefficient.to_owned(),
            });
        }
        let mean = terms.join(self.one_of(&[" + ", " - "]));
        let scale =
            self.one_of(&["s", "s", "0.7", "s * exposure[i]", "exposure[i]", "g[group[i]].exp()"]);
        let observation = match self.below(8) {
            0 => format!("flag[i] ~ Bernoulli(logistic({mean}));"),
            1 => format!("count[i] ~ Poisson(exposure[i] * (0.2 * ({mean})).exp());"),
            2 => format!("count[i] ~ Binomial(7, logistic({mean}));"),
            3 => format!("gaps[i] ~ Normal({mean}, {scale});"),
            4 => format!("exposure[i] ~ LogNormal({mean}, {scale});"),
            _ => format!("y[i] ~ Normal({mean}, {scale});"),
        };
        let rows = self.one_of(&["0..n", "0..n", "1..n", "0..n / 2"]);
        let condition = self.one_of(&["true", "true", "flag[i]", "position[i] != 2", "a > 0.0"]);
        self.line(&format!("for i in {rows} {{ if {condition} {{ {observation} }} }}"));
    }

    fn nested(&mut self, header: &str, enter: impl FnOnce(&mut Scope)) {
        self.line(header);
        let outer = self.scope.clone();
        self.scope.depth += 1;
        enter(&mut self.scope);
        let count = 1 + self.below(3);
        self.block(count);
        self.scope = outer;
    }

    fn for_loop(&mut self) {
        let size = self.size();
        let index = self.name("i", size);
        let (i, mut indices) = (&index.text, vec![index.clone()]);
        let range = match (self.below(6), self.of_size(|scope| &scope.indices, size)) {
            (0, _) => format!("(0..{size}).rev()"),
            (1 | 2, _) => {
                indices.insert(0, Named { text: format!("{i} - 1"), size });
                format!("1..{size}")
            }
            (3 | 4, Some(outer)) => format!("0..{outer}"),
            _ => format!("0..{size}"),
        };
        self.nested(&format!("for {i} in {range} {{"), |scope| {
            scope.in_rows |= size == "n";
            scope.indices.extend(indices);
        });
        self.line("}");
    }

    fn declaration(&mut self, mutable: bool) {
        let size = if self.below(2) == 0 { "" } else { self.size() };
        let (value, named) = (self.value(size, if mutable { 1 } else { 2 }), self.name("v", size));
        let (start, sign) = match self.below(6) {
            _ if mutable => ("let mut", format!("= {value}")),
            0 if !self.scope.branched => ("let", format!("~ Normal({value}.tanh(), s)")),
            1 => ("pub let", format!("= {value}")),
            _ => ("let", format!("= {value}")),
        };
        self.line(&format!("{start} {} {sign};", named.text));
        self.scope.mutables.extend(mutable.then(|| named.clone()));
        self.scope.values.push(named);
    }

    /// Some statements, and a factor for each value that they leave, so that none is dead.
    fn block(&mut self, count: usize) {
        let known = self.scope.values.len();
        for _ in 0..count {
            let line = match self.below(13) {
                0..3 if self.scope.depth < 3 => {
                    self.for_loop();
                    continue;
                }
                3 if self.scope.depth < 3 => {
                    let header = format!("if {} {{", self.condition());
                    self.nested(&header, |scope| scope.branched = true);
                    if self.below(2) == 0 {
                        self.nested("} else {", |scope| scope.branched = true);
                    }
                    Some("}".to_owned())
                }
                4..6 => None,
                6..9 => self.observation(),
                _ => self.assignment(),
            };
            match line {
                Some(line) => self.line(&line),
                None => {
                    let mutable = self.below(2) == 0;
                    self.declaration(mutable);
                }
            }
        }
        for Named { text, size } in self.scope.values.clone().into_iter().skip(known) {
            let weights = self.leaf(size);
            self.line(&format!("factor(({text} * {weights}).tanh());"));
        }
    }
}

fn body(seed: u64) -> String {
    let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut writer = Writer { rng, scope: Scope::default(), names: 0, text: String::new() };
    writer.line("let a ~ Normal(0.0, 1.0);");
    writer.line("let s ~ LogNormal(0.0, 0.5);");
    for (name, size) in [("u", "J"), ("w", "3"), ("b", "k"), ("g", "groups")] {
        let prior = writer.one_of(&["Normal(0.0, 1.0)", "Normal(a, s)"]);
        writer.line(&format!("let {name}: [f64; {size}] ~ {prior};"));
        writer.scope.values.push(Named { text: name.to_owned(), size });
    }
    let plain = [("a", ""), ("s", ""), ("x", "n"), ("y", "n")];
    writer.scope.values.extend(plain.map(|(name, size)| Named { text: name.to_owned(), size }));
    writer.declaration(true);
    writer.declaration(true);
    let carried = writer.scope.mutables.clone();
    writer.for_loop();
    writer.block(3);
    writer.regression();
    for Named { text, .. } in carried {
        writer.line(&format!("factor({text}.sin());"));
    }
    writer.text
}

/// A module with a model and a test for each seed.
pub fn corpus(seeds: Range<u64>) -> String {
    let mut text = format!(
        "//! Written by `generator.rs` for the seeds {seeds:?}.\n\nuse crate::judge::{{Surface, agree_at_lengths}};\n"
    );
    for seed in seeds {
        text += &format!(
            "\nprobity::prob! {{\n    model Seed{seed}({ARGUMENTS}) {{\n{}    }}\n}}\n\n#[test]\nfn seed_{seed}() {{\n    agree_at_lengths(Seed{seed}::from_table, 0, Surface::Jumping);\n}}\n",
            body(seed)
        );
    }
    text
}

//! Written by `generator.rs` for the seeds 0..12.

use crate::judge::{Surface, agree_at_lengths};

probity::prob! {
    model Seed0(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(0.0, 1.0);
        let w: [f64; 3] ~ Normal(0.0, 1.0);
        let b: [f64; k] ~ Normal(0.0, 1.0);
        let g: [f64; groups] ~ Normal(0.0, 1.0);
        let mut v1 = (s + 0.54);
        let mut v2 = w[parent[0]].sin();
        for i3 in 0..n {
            let mut v4 = { let t = x[i3]; if t > 0.234 { t.ln() * t.sqrt() } else { 1.18 } };
            factor((v4 * w[parent[position[i3]]]).tanh());
        }
        v1 = 0.6 * logistic(a) * v1 + 0.1 * (v1.max(v1 + 0.0123) + (v2 * v2)).tanh();
        for i5 in 0..J {
            for i6 in (0..n).rev() {
                for i7 in 0..J {
                    v2 += 0.01 * ((if (u[position[i6]] + w[0]) < 1.49 + 0.0123 { u[i5] } else { w[parent[position[n - 1 - (i6)]]] }) + (u[J - 1 - (i7)] * v1)).tanh();
                    v2 *= logistic(0.2 * (erf(w).sum() / (3 + 1) as f64));
                }
            }
            for i8 in 1..3 {
                if (if (if { let t = v2; if t > 0.234 { t.ln() * t.sqrt() } else { u[i5] } } < v1 + 0.0123 { w[parent[i5]] } else { w[parent[i5]] }) < s + 0.0123 { v1 } else { a }) < a + 0.0123 {
                    y ~ Normal(((0..n).map(|i9| (y[(i9 + 1) % n] + g[group[i9]])) * w[i8].powi(2).ln_1p()), s).right_censored(flag);
                    v2 += 0.01 * softplus(a.max(0.91 + 0.0123)).tanh();
                    v1 += 0.01 * ((g * v2).sum() / (groups + 1) as f64).tanh();
                } else {
                    let mut v10 = logistic(u[i5]);
                    factor((v10 * v1).tanh());
                }
            }
            if (s * v2) < v1 + 0.0123 {
                y ~ Normal((erf(y) * (y + v2)), s);
                let mut v11 = (v2 - v2);
                for i12 in 1..groups {
                    v11 = 0.6 * logistic(a) * v11 + 0.1 * ((0..groups).map(|i13| v2.max(v11 + 0.0123)).sum() / (groups + 1) as f64).tanh();
                }
                factor((v11 * v11).tanh());
            }
        }
        let v14 = ((v2 + u[0]) * { let t = 1.49; if t > 0.234 { t.ln() * t.sqrt() } else { w[parent[1]] } });
        factor((v14 * w[parent[0]]).tanh());
        for i in 0..n { if true { gaps[i] ~ Normal((count[i] as f64 - 2.0) * a / 3.0 + g[group[i]] + u[0].powi(2).ln_1p() * flag[i] as f64, s); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_0() {
    agree_at_lengths(Seed0::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed1(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(a, s);
        let w: [f64; 3] ~ Normal(a, s);
        let b: [f64; k] ~ Normal(0.0, 1.0);
        let g: [f64; groups] ~ Normal(a, s);
        let mut v1 = (if (u[1] - w[parent[2]]) < 0.18 + 0.0123 { s } else { w[parent[1]] });
        let mut v2 = w.ln_sum_exp();
        for i3 in 0..J {
            v2 *= logistic(0.2 * ((s * v1) / (1.0 + u[i3].max(v1 + 0.0123).powi(2))));
            v2 = 0.6 * logistic(a) * v2 + 0.1 * (s * w[parent[i3]]).max((w[2] + u[J - 1 - (i3)]) + 0.0123).tanh();
        }
        y ~ Normal(s * x + y, s * exposure);
        for i4 in 0..3 {
            v2 = 0.5 * v2 + 0.1 * ((g + g).sum() / (groups + 1) as f64).tanh();
            for i5 in 0..k {
                v1 = 0.5 * v1 + 0.1 * (v2 * v2).max((b[(i5 + 1) % k] + u[1]) + 0.0123).tanh();
            }
            v1 = 0.3 * { let t = (w[parent[2]] + v2); if t > 0.234 { t.ln() * t.sqrt() } else { a.max(a + 0.0123) } }.tanh();
        }
        for i6 in 1..k {
            count ~ Poisson(exposure * (0..n).map(|i7| ({ let t = v2; if t > 0.234 { t.ln() * t.sqrt() } else { u[position[i7]] } } + w.ln_sum_exp())).tanh().exp());
            if (w.sum() / (3 + 1) as f64) < v2 + 0.0123 {
                for i8 in 0..n {
                    v2 *= logistic(0.2 * (if softplus(X[i8][i6 - 1]) < g[group[n - 1 - (i8)]] + 0.0123 { (b.sum() / (k + 1) as f64) } else { g[group[i8]] }));
                }
            }
            let mut v9 = (if { let t = u[2]; if t > 0.234 { t.ln() * t.sqrt() } else { a } } < a + 0.0123 { v1 } else { u[0] });
            factor((v9 * 0.96).tanh());
        }
        for i in 0..n / 2 { if a > 0.0 { count[i] ~ Poisson(exposure[i] * (0.2 * ((count[i] as f64 - 2.0) * a / 3.0 - g[group[i]])).exp()); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_1() {
    agree_at_lengths(Seed1::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed2(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(a, s);
        let w: [f64; 3] ~ Normal(a, s);
        let b: [f64; k] ~ Normal(a, s);
        let g: [f64; groups] ~ Normal(0.0, 1.0);
        let mut v1 = (g[group].sum() / (n + 1) as f64);
        let mut v2 = (if w[parent[1]].sin() < w[parent[1]] + 0.0123 { w[parent[1]] } else { v1 });
        for i3 in (0..J).rev() {
            count ~ Poisson(exposure * y.max(u[i3] + 0.0123).cumulative_sum().tanh().tanh().exp());
            if (w[parent[i3]] * 0.12) < v1 + 0.0123 {
                for i4 in 0..i3 {
                    v1 = 0.6 * logistic(a) * v1 + 0.1 * erf((s + v2)).tanh();
                    count ~ Poisson(exposure * (0..n).map(|i5| ((y[(i5 + 1) % n] + y[i5]) + (X[i5].sum() / (k + 1) as f64))).tanh().exp());
                }
                v2 += 0.01 * softplus((s * v2)).tanh();
            } else {
                gaps ~ StudentT(4.0, (y.rev() + (0..n).map(|i6| y[i6].powi(2).ln_1p())), 0.5 + softplus(y));
                for i7 in 0..groups {
                    v1 += 0.01 * erf((v1 - v2)).tanh();
                    v2 *= logistic(0.2 * v2.max(g[i7] + 0.0123).powi(2).ln_1p());
                    y ~ Normal((0..n).map(|i8| (if flag[n - 1 - (i8)] { (v2 + u[position[(i8 + 1) % n]]) } else { w[parent[i3]] })), s);
                }
            }
        }
        for i9 in 1..groups {
            v1 = 0.5 * v1 + 0.1 * erf(v2).powi(2).ln_1p().tanh();
            for i10 in 1..n {
                v2 = 0.5 * v2 + 0.1 * erf((1.26 - y[i10])).tanh();
                v2 *= logistic(0.2 * (y[i10 - 1].max(y[(i10 - 1 + 1) % n] + 0.0123) + (y[(i10 - 1 + 1) % n] + w[parent[position[i10]]])));
            }
            for i11 in 1..3 {
                v1 *= logistic(0.2 * { let t = (g[i9] + v2); if t > 0.234 { t.ln() * t.sqrt() } else { (g[i9] * g[i9]) } });
            }
        }
        for i12 in 1..n {
            y[n - 1 - (i12)] ~ Normal(v1 * x[n - 1 - (i12)] + g[group[i12]], s * exposure[n - 1 - (i12)]);
            count[i12 - 1] ~ NegativeBinomial(0.1 + softplus(((v1 + v2) * (g[group[i12]] - y[(i12 + 1) % n]))), s);
            count[n - 1 - (i12)] ~ Poisson(exposure[n - 1 - (i12)] * (0.77 - u[position[n - 1 - (i12)]]).max((if (y[i12] + w[parent[position[i12]]]) < u[position[i12]] + 0.0123 { 0.18 } else { 0.87 }) + 0.0123).tanh().exp());
        }
        gaps ~ StudentT(4.0, (y * x).max((x + v2) + 0.0123), 0.5 + softplus(x));
        for i in 0..n / 2 { if true { y[i] ~ Normal((count[i] as f64 - 2.0) * a / 3.0, s); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_2() {
    agree_at_lengths(Seed2::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed3(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(0.0, 1.0);
        let w: [f64; 3] ~ Normal(a, s);
        let b: [f64; k] ~ Normal(a, s);
        let g: [f64; groups] ~ Normal(a, s);
        let mut v1 = (y / (1.0 + x.powi(2)));
        let mut v2 = (if (w[parent[1]] + 0.23) < a + 0.0123 { s } else { s });
        for i3 in 1..groups {
            v1 = 0.3 * ((X.dot(b) + v1) + softplus(0.77)).tanh();
            for i4 in 1..n {
                for i5 in 1..groups {
                    v1[i4 - 1] += 0.01 * ({ let t = u[position[i4]]; if t > 0.234 { t.ln() * t.sqrt() } else { v1[i4] } } + (y[i4] - s)).tanh();
                    v1[i4 - 1] = 0.5 * v1[i4 - 1] + 0.1 * (v1[i4] / (1.0 + x[n - 1 - (i4)].powi(2))).max(g.ln_sum_exp() + 0.0123).tanh();
                }
            }
        }
        if u[1].max(w[parent[0]] + 0.0123) < 0.57 + 0.0123 {
            for i6 in (0..n).rev() {
                y[i6] ~ Normal((w[parent[position[n - 1 - (i6)]]] / (1.0 + v1[n - 1 - (i6)].powi(2))).max((g[group[n - 1 - (i6)]] + y[i6]) + 0.0123), s).right_censored(flag[i6]);
                for i7 in 0..3 {
                    v1[i6] = 0.6 * logistic(a) * v1[i6] + 0.1 * ((if u[1].tanh().exp() < v2 + 0.0123 { [u[position[i6]], w[i7], g[group[i6]]] } else { w }).sum() / (3 + 1) as f64).tanh();
                    v2 = 0.6 * logistic(a) * v2 + 0.1 * (softplus(g[group[i6]]) / (1.0 + (s - 0.86).powi(2))).tanh();
                }
            }
            v1 = 0.6 * logistic(a) * v1 + 0.1 * x.max(s + 0.0123).max((0..n).map(|i8| (g[group[i8]] * v2)) + 0.0123).tanh();
            count ~ NegativeBinomial(0.1 + softplus(((if (g.sum() / (groups + 1) as f64) < v2 + 0.0123 { v1 } else { v1 }) / (1.0 + (g[group] * v2).powi(2)))), s);
        } else {
            let v9 = (softplus([a, u[0], u[0]]) + (v2 - s));
            for i10 in 0..J {
                for i11 in 0..n {
                    v1[i11] += 0.01 * ((y[(i11 + 1) % n] + a) * (v2 + y[n - 1 - (i11)])).tanh();
                }
                v2 = 0.6 * logistic(a) * v2 + 0.1 * ((s * u[i10]) + (if (if (v9[parent[J - 1 - (i10)]] * u[(i10 + 1) % J]) < u[i10] + 0.0123 { a } else { u[(i10 + 1) % J] }) < 1.02 + 0.0123 { s } else { v9[parent[i10]] })).tanh();
                gaps ~ StudentT(4.0, (0..n).map(|i12| (v1[i12] + y[i12]).max((v9[parent[(i10 + 1) % J]] * g[group[(i12 + 1) % n]]) + 0.0123)), 0.5 + softplus(v1));
            }
            for i13 in 1..J {
                v2 += 0.01 * ((v9[1] + v2) + (u.sum() / (J + 1) as f64)).tanh();
                for i14 in 0..k {
                    v2 = 0.5 * v2 + 0.1 * ((v2 + v2) * g.ln_sum_exp()).tanh();
                    v2 *= logistic(0.2 * ((0..n).map(|i15| u[(i13 + 1) % J].max(v9[parent[position[i15]]] + 0.0123)).sum() / (n + 1) as f64));
                }
                gaps ~ StudentT(4.0, ((y * u[i13]) + v1.max(v1 + 0.0123)), 0.5 + softplus(X.dot(b)));
            }
            factor((v9 * [s, v2, 0.98]).tanh());
        }
        for i16 in (0..k).rev() {
            let mut v18 = (0..J).map(|i17| (if { let t = w[2]; if t > 0.234 { t.ln() * t.sqrt() } else { s } } < u[i17] + 0.0123 { 0.19 } else { v2 }));
            factor((v18 * v18).tanh());
        }
        v1 = 0.5 * v1 + 0.1 * (v1 - y).sin().tanh();
        for i in 1..n { if a > 0.0 { count[i] ~ Binomial(7, logistic((v2 + s) * x[i])); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_3() {
    agree_at_lengths(Seed3::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed4(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(a, s);
        let w: [f64; 3] ~ Normal(a, s);
        let b: [f64; k] ~ Normal(0.0, 1.0);
        let g: [f64; groups] ~ Normal(a, s);
        let mut v1 = (b.sum() / (k + 1) as f64);
        let mut v2 = y.rev();
        for i3 in 1..n {
            let v4 = ((g + a) * logistic(g));
            y[i3] ~ Normal(v2[i3] * x[i3] + s, s * exposure[i3]);
            factor((v4 * v4).tanh());
        }
        v2 = 0.6 * logistic(a) * v2 + 0.1 * (if (X.dot(b).sum() / (n + 1) as f64) < a + 0.0123 { (v2 + v1) } else { v2 }).tanh();
        y ~ Normal(w[parent[2]] * x + g[group], s * exposure);
        y ~ Normal(s * x + g[group], s * exposure);
        for i in 0..n { if true { y[i] ~ Normal(u[position[i]] * flag[i] as f64 + X[i].dot(b) + (count[i] as f64 - 2.0) * w[parent[position[i]]] / 3.0 + X[i].dot(b), exposure[i]); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_4() {
    agree_at_lengths(Seed4::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed5(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(0.0, 1.0);
        let w: [f64; 3] ~ Normal(a, s);
        let b: [f64; k] ~ Normal(0.0, 1.0);
        let g: [f64; groups] ~ Normal(0.0, 1.0);
        let mut v1 = erf(b);
        let mut v2 = (u[position] / (1.0 + 1.03.powi(2)));
        for i3 in 0..n {
            let mut v4 = (s * a);
            factor((v4 * y[i3]).tanh());
        }
        y ~ Mixture([0.3, 0.7], [Normal(((g[group] + 1.14) + (0..n).map(|i5| (a + 1.35))), s), Normal(v2, 2.0)]);
        let mut v6 = (if (s + s) < u[0] + 0.0123 { s } else { s });
        if { let t = s; if t > 0.234 { t.ln() * t.sqrt() } else { u[2] } } < v6 + 0.0123 {
            if (u[0] * s) < u[0] + 0.0123 {
                for i7 in 0..n {
                    pub let v8 = (g.softmax().dot(g) / (groups + 1) as f64);
                    factor((v8 * x[i7]).tanh());
                }
                if v6.sin() < v6 + 0.0123 {
                    v1 = 0.6 * logistic(a) * v1 + 0.1 * (b.max(v6 + 0.0123) * { let t = s; if t > 0.234 { t.ln() * t.sqrt() } else { s } }).tanh();
                }
            }
            v1 = 0.5 * v1 + 0.1 * (0..k).map(|i9| (softplus(s) + { let t = s; if t > 0.234 { t.ln() * t.sqrt() } else { a } })).tanh();
        }
        factor((v6 * s).tanh());
        for i in 0..n { if true { y[i] ~ Normal(g[group[i]] + X[i].dot(b) + X[i].dot(b), s); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_5() {
    agree_at_lengths(Seed5::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed6(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(a, s);
        let w: [f64; 3] ~ Normal(a, s);
        let b: [f64; k] ~ Normal(0.0, 1.0);
        let g: [f64; groups] ~ Normal(0.0, 1.0);
        let mut v1 = (u * u);
        let mut v2 = X.dot(b).max(1.23 + 0.0123);
        for i3 in 0..n {
            v2[i3] = 0.5 * v2[i3] + 0.1 * { let t = (y[i3] / (1.0 + v1[1].powi(2))); if t > 0.234 { t.ln() * t.sqrt() } else { (X[(i3 + 1) % n].sum() / (k + 1) as f64) } }.tanh();
        }
        count ~ NegativeBinomial(0.1 + softplus((if (s * a) < s + 0.0123 { (g[group] * v2) } else { v2 })), s);
        v1[2] = 0.5 * v1[2] + 0.1 * ((a + s) * (w.dot(w) / (3 + 1) as f64)).tanh();
        v1[0] = 0.5 * v1[0] + 0.1 * ([w[parent[2]], w[parent[0]], s].dot(w) / (3 + 1) as f64).tanh().exp().tanh();
        for i in 0..n { if position[i] != 2 { y[i] ~ Normal(g[group[i]] * flag[i] as f64 + X[i].dot(b) + (count[i] as f64 - 2.0) * w[parent[position[i]]] / 3.0, exposure[i]); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_6() {
    agree_at_lengths(Seed6::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed7(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(0.0, 1.0);
        let w: [f64; 3] ~ Normal(0.0, 1.0);
        let b: [f64; k] ~ Normal(a, s);
        let g: [f64; groups] ~ Normal(0.0, 1.0);
        let mut v1 = (if { let t = 0.27; if t > 0.234 { t.ln() * t.sqrt() } else { s } } < s + 0.0123 { w[parent] } else { u });
        let mut v2 = (w[parent[1]] - s);
        for i3 in 1..J {
            gaps ~ StudentT(4.0, ((if (u[i3] * w[parent[(i3 + 1) % J]]) < a + 0.0123 { X.dot(b) } else { x }) * (0..n).map(|i4| (a * y[i4]))), 0.5 + softplus(g[group]));
            for i5 in 0..k {
                if (y.sum() / (n + 1) as f64) < w[parent[i3 - 1]] + 0.0123 {
                    v2 = 0.3 * ((0..3).map(|i6| (if (g[group].dot(x) / (n + 1) as f64) < 0.44 + 0.0123 { w[parent[i3]] } else { s })).sum() / (3 + 1) as f64).tanh();
                }
            }
            for i7 in 0..i3 {
                v1 *= logistic(0.2 * (0..J).map(|i8| (w.ln_sum_exp() * (if (v1[i8] / (1.0 + s.powi(2))) < v2 + 0.0123 { s } else { v2 }))));
            }
        }
        for i9 in 0..k {
            for i10 in 0..n {
                let v11 = (X[(i10 + 1) % n] + s).tanh().exp();
                factor((v11 * b).tanh());
            }
            let v12 ~ Normal(((v2 + w[parent[1]]) + w[parent[1]].sin()).tanh(), s);
            factor((v12 * w[parent[0]]).tanh());
        }
        gaps ~ StudentT(4.0, ((v1[0] - v1[position]) + y.max(x + 0.0123)), 0.5 + softplus(X.dot(b)));
        for i13 in (0..3).rev() {
            y ~ Normal(erf((g[group] + x)), s).right_censored(flag);
        }
        for i in 0..n / 2 { if position[i] != 2 { gaps[i] ~ Normal((w[parent[1]] - s) + X[i].dot(b), s * exposure[i]); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_7() {
    agree_at_lengths(Seed7::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed8(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(0.0, 1.0);
        let w: [f64; 3] ~ Normal(0.0, 1.0);
        let b: [f64; k] ~ Normal(0.0, 1.0);
        let g: [f64; groups] ~ Normal(a, s);
        let mut v1 = (if (u[2] + s) < a + 0.0123 { w[0] } else { w[parent[0]] });
        let mut v2 = g.ln_sum_exp();
        for i3 in 1..3 {
            for i4 in (0..n).rev() {
                let v5 = u.max(y[i4] + 0.0123).ln_sum_exp();
                factor((v5 * 1.01).tanh());
            }
            let mut v6 = (v1 + 0.95);
            factor((v6 * u[1]).tanh());
        }
        let v8 = (0..n).map(|i7| (if flag[i7] { s } else { x[i7] })).max((w.sum() / (3 + 1) as f64) + 0.0123);
        v2 = 0.3 * { let t = (b.dot(b) / (k + 1) as f64); if t > 0.234 { t.ln() * t.sqrt() } else { a.tanh().exp() } }.tanh();
        v2 = 0.5 * v2 + 0.1 * ((if (s * u[0]) < v1 + 0.0123 { s } else { v2 }) - (w[parent[0]] + u[1])).tanh();
        factor((v8 * v8).tanh());
        for i in 1..n { if flag[i] { flag[i] ~ Bernoulli(logistic((count[i] as f64 - 2.0) * g[group[i]] / 3.0)); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_8() {
    agree_at_lengths(Seed8::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed9(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(a, s);
        let w: [f64; 3] ~ Normal(0.0, 1.0);
        let b: [f64; k] ~ Normal(0.0, 1.0);
        let g: [f64; groups] ~ Normal(a, s);
        let mut v1 = (x.sum() / (n + 1) as f64);
        let mut v3 = (0..J).map(|i2| (u[i2] + v1));
        for i4 in 0..k {
            let v5 = ((w + v1) + (w[0] - [v3[1], v1, b[i4]]));
            y ~ Mixture([0.3, 0.7], [Normal((softplus(y) * (v3[position] + v5[parent[0]])), s), Normal(X.dot(b), 2.0)]);
            factor((v5 * [a, 0.85, v1]).tanh());
        }
        if (g.sum() / (groups + 1) as f64) < v3[0] + 0.0123 {
            count ~ Poisson(exposure * (v3[position].max(w[parent[2]] + 0.0123) * { let t = w[0]; if t > 0.234 { t.ln() * t.sqrt() } else { 0.59 } }).tanh().exp());
            v1 = 0.6 * logistic(a) * v1 + 0.1 * ((v1 + u[0]) * softplus(v1)).tanh();
        } else {
            v3 = 0.6 * logistic(a) * v3 + 0.1 * ((v3 / (1.0 + v1.powi(2))) + (if (b.dot(b) / (k + 1) as f64) < 0.28 + 0.0123 { v3 } else { v3 })).tanh();
            v3[2] = 0.6 * logistic(a) * v3[2] + 0.1 * (x.sum() / (n + 1) as f64).max(softplus(1.44) + 0.0123).tanh();
            if (u[0] + v1) < 0.89 + 0.0123 {
                for i6 in 0..n {
                    v3[position[i6]] += 0.01 * ((g.sum() / (groups + 1) as f64) * (b.dot(X[i6]) / (k + 1) as f64)).tanh();
                    v1 += 0.01 * { let t = v3[1].max(a + 0.0123); if t > 0.234 { t.ln() * t.sqrt() } else { (v1 - y[i6]) } }.tanh();
                }
                v3[0] = 0.6 * logistic(a) * v3[0] + 0.1 * (erf(v1) * (w.dot(w) / (3 + 1) as f64)).tanh();
            }
        }
        gaps ~ StudentT(4.0, ((x + u[position]) * x.cumulative_sum().tanh()), 0.5 + softplus(g[group]));
        v1 = 0.6 * logistic(a) * v1 + 0.1 * ({ let t = v3[1]; if t > 0.234 { t.ln() * t.sqrt() } else { 0.40 } } * (a * v1)).tanh();
        for i in 0..n { if true { count[i] ~ Binomial(7, logistic(g[group[i]] * flag[i] as f64 - (v1 + v1) - w[1] - (v3.sum() / (J + 1) as f64) * x[i])); } }
        factor(v1.sin());
        factor(v3.sin());
    }
}

#[test]
fn seed_9() {
    agree_at_lengths(Seed9::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed10(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(0.0, 1.0);
        let w: [f64; 3] ~ Normal(a, s);
        let b: [f64; k] ~ Normal(0.0, 1.0);
        let g: [f64; groups] ~ Normal(a, s);
        let mut v2 = (0..n).map(|i1| logistic(x[n - 1 - (i1)]));
        let mut v3 = (b / (1.0 + b.powi(2)));
        for i4 in 0..n {
            y[i4] ~ Normal((g.ln_sum_exp() * softplus(g[group[i4]])), s);
        }
        v3 = 0.6 * logistic(a) * v3 + 0.1 * ((v3 + s) / (1.0 + (a + s).powi(2))).tanh();
        for i5 in 1..n {
            for i6 in 1..groups {
                for i7 in 1..3 {
                    let mut v8 = [v2[i5 - 1], x[i5 - 1], 0.18].max([s, 0.40, u[position[i5]]] + 0.0123);
                    v8[i7] += 0.01 * (0..groups).map(|i9| { let t = u[position[i5]]; if t > 0.234 { t.ln() * t.sqrt() } else { s } }).ln_sum_exp().tanh();
                    factor((v8 * [w[parent[position[i5]]], v2[i5 - 1], s]).tanh());
                }
                y[i5 - 1] ~ Mixture([0.3, 0.7], [Normal(((w.sum() / (3 + 1) as f64) * (v2[i5 - 1] + a)), s), Normal(y[i5], 2.0)]);
                y[n - 1 - (i5 - 1)] ~ Normal(((u / (1.0 + 1.33.powi(2))).sum() / (J + 1) as f64), s).right_censored(flag[n - 1 - (i5 - 1)]);
            }
            for i10 in 1..J {
                pub let v11 = ((w[parent[position[(i5 + 1) % n]]] - u[i10]) * (g.dot(g) / (groups + 1) as f64));
                count[i5] ~ Poisson(exposure[i5] * ({ let t = u[position[i5 - 1]]; if t > 0.234 { t.ln() * t.sqrt() } else { u[J - 1 - (i10)] } } + softplus(v2[(i5 - 1 + 1) % n])).tanh().exp());
                factor((v11 * v2[(i5 - 1 + 1) % n]).tanh());
            }
        }
        v2 = 0.3 * ((x.dot(v2) / (n + 1) as f64) - v2.softmax()).tanh();
        for i in 0..n / 2 { if a > 0.0 { y[i] ~ Normal({ let t = w[0]; if t > 0.234 { t.ln() * t.sqrt() } else { s } } + (count[i] as f64 - 2.0) * a / 3.0, exposure[i]); } }
        factor(v2.sin());
        factor(v3.sin());
    }
}

#[test]
fn seed_10() {
    agree_at_lengths(Seed10::from_table, 0, Surface::Jumping);
}

probity::prob! {
    model Seed11(J: usize, x: [f64; n], y: [f64; n], exposure: [f64; n], X: [[f64; k]; n], position: [usize; n], parent: [usize; J], group: [Index<groups>; n], flag: [bool; n], count: [u64; n], gaps: [Option<f64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let s ~ LogNormal(0.0, 0.5);
        let u: [f64; J] ~ Normal(a, s);
        let w: [f64; 3] ~ Normal(a, s);
        let b: [f64; k] ~ Normal(a, s);
        let g: [f64; groups] ~ Normal(a, s);
        let mut v1 = (u[2] / (1.0 + a.powi(2)));
        let mut v2 = (s - g);
        for i3 in 1..k {
            v2 = 0.6 * logistic(a) * v2 + 0.1 * (erf(v2) / (1.0 + (s / (1.0 + s.powi(2))).powi(2))).tanh();
        }
        pub let v4 = (logistic(y) * y.cumulative_sum().tanh());
        let mut v5 = (b + 1.46);
        pub let v7 = (0..J).map(|i6| { let t = u.ln_sum_exp(); if t > 0.234 { t.ln() * t.sqrt() } else { logistic(s) } });
        factor((v4 * g[group]).tanh());
        factor((v5 * b).tanh());
        factor((v7 * u).tanh());
        for i in 0..n { if true { y[i] ~ Normal(X[i].dot(b) + g[group[i]], s); } }
        factor(v1.sin());
        factor(v2.sin());
    }
}

#[test]
fn seed_11() {
    agree_at_lengths(Seed11::from_table, 0, Surface::Jumping);
}

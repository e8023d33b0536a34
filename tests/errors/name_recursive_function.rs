probity::prob! {
    fn factorial(n: u64) -> u64 {
        if n == 0 { 1 } else { n * factorial(n - 1) }
    }

    model Example(y: u64) {
        let mu ~ Normal(factorial(y), 1.0);
    }
}

fn main() {}

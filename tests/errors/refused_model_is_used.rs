probity::prob! {
    model Example(y: [f64; n]) {
        let mu ~ Normal(0.0);
        y ~ Normal(mu, 1.0);
    }
}

// The mistake above causes no further errors here.
fn main() -> Result<(), probity::Error> {
    let fit = Example::new(&[1.0])?.sample()?;
    let first: Option<ExampleDraw> = fit.draws().next();
    println!("{:?}", first.map(|draw| draw.mu));
    Ok(())
}

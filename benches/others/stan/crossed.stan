data { int n, G, H; array[n] int g, h, y; vector[n] x; }
parameters { real mu, beta; real<lower=0> sd_a, sd_b; vector[G] a; vector[H] b; real<lower=0> phi; }
model {
  mu ~ normal(0, 5); beta ~ normal(0, 2); sd_a ~ std_normal(); sd_b ~ std_normal();
  a ~ normal(0, sd_a); b ~ normal(0, sd_b); phi ~ gamma(2, 0.1);
  y ~ neg_binomial_2_log_glm(to_matrix(x), mu + a[g] + b[h], [beta]', phi);
}

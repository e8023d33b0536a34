data { int n, G; array[n] int g; vector[n] x, y; }
parameters {
  vector[2] mu; vector<lower=0>[2] tau; cholesky_factor_corr[2] L; matrix[G, 2] z;
  real<lower=0> sigma;
}
model {
  matrix[G, 2] effect = z * diag_pre_multiply(tau, L)';
  mu ~ normal(0, 5); tau ~ normal(0, 2); L ~ lkj_corr_cholesky(2);
  to_vector(z) ~ std_normal(); sigma ~ normal(0, 2);
  y ~ normal(mu[1] + effect[g, 1] + (mu[2] + effect[g, 2]) .* x, sigma);
}

data { int n, p; matrix[n, p] x; vector[n] time; array[n] int censored; }
transformed data {
  int m = sum(censored);
  array[n] int order = sort_indices_asc(censored);
  matrix[n - m, p] x_seen = x[order[:n - m]];
  matrix[m, p] x_cut = x[order[n - m + 1:]];
  vector[n - m] time_seen = time[order[:n - m]];
  vector[m] time_cut = time[order[n - m + 1:]];
}
parameters { real mu; vector[p] beta; real<lower=0> shape; }
model {
  mu ~ normal(0, 5); beta ~ normal(0, 2); shape ~ gamma(2, 1);
  time_seen ~ weibull(shape, exp(mu + x_seen * beta));
  target += weibull_lccdf(time_cut | shape, exp(mu + x_cut * beta));
}

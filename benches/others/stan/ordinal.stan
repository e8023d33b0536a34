data { int n, p, K; matrix[n, p] x; array[n] int y; }
parameters { vector[p] beta; ordered[K - 1] cuts; }
model {
  beta ~ normal(0, 2); cuts ~ normal(0, 3);
  y ~ ordered_logistic_glm(x, beta, cuts);
}

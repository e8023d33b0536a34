data { int n, p, K; matrix[n, p] x; array[n] int y; }
transformed data { vector[K] zeros = rep_vector(0, K); }
parameters { matrix[K, p] beta; }
model {
  to_vector(beta) ~ std_normal();
  y ~ categorical_logit_glm(x, zeros, beta');
}

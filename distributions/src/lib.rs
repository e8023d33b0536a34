//! Probability families and constraining transforms.

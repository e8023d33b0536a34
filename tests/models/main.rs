//! Models through the public interface: their data, draws, starting points and predictions.

mod draws;

"""Samples the line with emcee. Prints the seconds, then each walker's slopes, then its intercepts.

Usage: emcee_line.py stretch|evolution SEED '[xs, ys]'
"""

import json
import sys
import time

import emcee
import numpy as np
from numpy.typing import NDArray

WALKERS, WARMUP, STEPS = 32, 200, 1500


def main() -> None:
    moves = {"stretch": emcee.moves.StretchMove, "evolution": emcee.moves.DEMove}[sys.argv[1]]
    x, y = np.array(json.loads(sys.argv[3]))

    # For all walkers at once, which is emcee's fastest form on one core.
    def log_density(walkers: NDArray[np.float64]) -> NDArray[np.float64]:
        residuals = (y - walkers[:, :1] * x - walkers[:, 1:]) / 0.8
        squares: NDArray[np.float64] = (residuals**2).sum(1) + ((walkers / 2.5) ** 2).sum(1)
        return -0.5 * squares

    np.random.seed(int(sys.argv[2]))
    start = time.process_time()
    sampler = emcee.EnsembleSampler(WALKERS, 2, log_density, moves=moves(), vectorize=True)
    sampler.run_mcmc(np.random.uniform(-2, 2, (WALKERS, 2)), WARMUP + STEPS)
    chains = sampler.get_chain(discard=WARMUP)
    print(time.process_time() - start)
    np.savetxt(sys.stdout, chains.T.reshape(-1, STEPS), fmt="%.9g")


if __name__ == "__main__":
    main()

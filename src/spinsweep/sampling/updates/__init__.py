"""The NumPy statement of each update."""

from spinsweep.sampling.updates import heat_bath, metropolis

LOCAL_UPDATES = {"heat_bath": heat_bath, "metropolis": metropolis}

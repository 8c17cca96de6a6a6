"""Where the pickles of release 0.1 look for this class."""

from spinsweep.model.geometry.bonds import Bonds as Bonds

"""Arcs: the target HP lead at each moment of a round, called play arcs by Ito et al. (2017)."""

"""Computing a league's standings from its results, and rendering and publishing them."""

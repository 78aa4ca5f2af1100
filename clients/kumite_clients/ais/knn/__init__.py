"""The built-in AI ``knn``."""

from kumite_clients.ais.knn.ai import Knn as Knn

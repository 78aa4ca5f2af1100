"""The built-in AI ``sensei``: a flat Monte Carlo search with a playout policy learned online.

`successive_halving` selects the action from the results of `playout`. In a playout, a fighter acts
by `playout_policy` or `opponent_model`, both of which use the features of `tile_coding`.
"""

from kumite_clients.ais.sensei.ai import Sensei as Sensei

"""The built-in AI ``machete``."""

from kumite_clients.ais.machete.ai import Machete as Machete

"""The environments' features and actions, for playing a trained policy in a match."""

from kumite_clients.sdk.encoding import ACTIONS, FEATURES, Encoder

__all__ = ["ACTIONS", "FEATURES", "Encoder"]

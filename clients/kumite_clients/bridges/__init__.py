"""Adapters that run AIs written for FightingICE, in Java or with pyftg, as kumite AIs."""

"""The built-in AI ``dynamic-scripting``."""

from kumite_clients.ais.dynamic_scripting.ai import DynamicScripting as DynamicScripting

"""Running untrusted entries in a sandbox outside leagues: in matches, training and tuning."""

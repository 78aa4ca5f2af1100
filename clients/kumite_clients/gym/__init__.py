"""The Gymnasium and PettingZoo environments, and the compiled code that steps their rounds."""

"""What an AI author uses: `AI`, `Observation`, and the driver that calls an AI."""

"""Operating-system services: files, child processes, CPU scheduling, signals and logging."""

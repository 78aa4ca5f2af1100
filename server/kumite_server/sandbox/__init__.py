"""The Linux sandbox for untrusted entries, built on bubblewrap, seccomp and Landlock."""

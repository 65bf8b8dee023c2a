"""What `start.py` runs. It needs only the standard library, because it installs everything else."""

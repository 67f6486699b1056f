"""What the rest runs on: compiled kernels, threads and time, and the error log."""

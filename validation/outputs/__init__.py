"""What kernels write on an H100, for checking the values that smsp computes."""

"""What the benchmarks share: inputs, servers, measuring and reporting."""

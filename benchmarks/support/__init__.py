"""What the benchmarks share: their options, tasks and timers."""

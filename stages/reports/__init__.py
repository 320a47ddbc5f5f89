"""What `evaluate` writes: metrics, tables and plots."""

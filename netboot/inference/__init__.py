"""What a fit stores, and the intervals and tests that follow from it."""

"""What a fit stored, and the intervals, tests, reports and plots derived from it."""

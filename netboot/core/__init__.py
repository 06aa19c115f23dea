"""The types that every layer speaks: draws, terms, the design, the plan and estimates."""

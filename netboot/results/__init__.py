"""The objects that a fit returns: results, their summary and their diagnostics."""

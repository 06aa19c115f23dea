"""The statistics that a formula can name, and the formula reader."""

"""A true network's values, from measurements of it that contain errors."""

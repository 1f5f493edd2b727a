"""The planner, beside giving each job to the nearest free worker."""

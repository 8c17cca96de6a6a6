"""Example studies, unit cells and the report's template."""

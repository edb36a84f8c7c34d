"""`textdrift demo` and its model-written corpus."""

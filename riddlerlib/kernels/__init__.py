"""Tuned or closed-form pieces that chapters share, one module to a subject."""

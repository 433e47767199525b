"""Pure functions from results to Plotly figures.

A figure is a plain dict: building `go.Figure` objects would take longer than the fit.
"""

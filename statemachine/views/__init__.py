"""Readers of the store and the chart: tables, the live view, diagrams and replay. None decides anything."""

"""lastword beside oracle, on the practice site. docs/speed.md gives the method."""

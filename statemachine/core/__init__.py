"""The state machine and its inputs. No I/O and no clock: time arrives inside observations."""

"""Playing in real time: lookahead, sequencer, clocks and outputs."""

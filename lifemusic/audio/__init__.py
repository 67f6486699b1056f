"""From MIDI messages to samples: the built-in synth, SoundFonts and the audio device."""

"""From clips to notation: parts and staves, note values, bars, and MusicXML."""

"""Play in the background while the program does something else."""

import lifemusic

try:
    with lifemusic.play(lifemusic.load("glider"), generations=2) as playback:
        far = lifemusic.load("gosper-glider-gun").advance(10**12)
        print(f"meanwhile: a gun has {far.population:,} cells after 10^12 generations")
        playback.wait()
except lifemusic.LifeMusicError as error:
    raise SystemExit(error) from None

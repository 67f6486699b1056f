from lifemusic.cli.main import run

run()

from benchmarks.english.cli import command
from conceptmatch.cli.running import run

if __name__ == "__main__":
    run(command)

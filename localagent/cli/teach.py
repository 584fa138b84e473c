"""`teach`."""

from dataclasses import asdict
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Any

import click

from localagent.cli import options as shared
from localagent.cli.terminal import keeping_stdout_clean, progress_bars, say, say_json

if TYPE_CHECKING:
    from localagent.system.crew import Crew
    from localagent.teaching.practice import Mark

_MINUTES_OF_PRACTICE = 60


@click.command()
@click.argument("source", metavar="FOLDER|FILE.py:NAME|RECIPE")
@click.option("--out", type=shared.PATH, metavar="FILE", help="Where to write the adapter.")
@click.option(
    "--minutes",
    type=click.FloatRange(min=0),
    help="Stop after this many minutes, and keep what is learnt. [60 for games]",
)
@click.option("--model", metavar="NAME|FILE", help="The model that learns your games.")
@click.option("--adapter", metavar="NAME|FILE", help="Learn your games on top of this adapter.")
@click.option(
    "--data", type=shared.PATH, metavar="DIR", help="The folder with the recipe's training files."
)
@click.option("--workers", type=shared.POSITIVE, help="How many games run at once. [one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Play the games on this Dask cluster.")
@shared.common_options
def teach(source: str, out: Path | None, as_json: bool, **options: Any) -> None:
    """Train a LoRA adapter. The same command resumes.

    With a FOLDER of games, or your own environment as FILE.py:NAME, the model learns from its own
    play, and needs only their score.

    RECIPE is a TOML file, or one of these: household, textworld, shop, questions, aiso, aiso-base.
    """
    from localagent.llm.threads import default_threads
    from localagent.system.crew import Crew
    from localagent.teaching.own_games import adapter_name, names_games

    crew = Crew(options["workers"] or default_threads(), options["scheduler"])
    is_games = names_games(source)
    for option in ["data"] if is_games else ["model", "adapter"]:
        if options[option]:
            suited = "a recipe" if is_games else "a folder of games, or FILE.py:NAME"
            raise click.UsageError(f"--{option} is for {suited}. Leave it out.")
    out = out or Path(f"{adapter_name(source) if is_games else Path(source).stem}.gguf")
    (_practise if is_games else _follow)(source, out, crew, options, as_json)


def _follow(recipe: str, out: Path, crew: "Crew", options: dict[str, Any], as_json: bool) -> None:
    from localagent.teaching import course

    with keeping_stdout_clean(as_json), progress_bars() as progress:
        card = course.teach(recipe, out, options["minutes"], options["data"], progress, crew)
    figures = card.training
    assert figures
    if as_json:
        say_json({"adapter": str(out)} | card.model_dump())
        return
    say(
        f"Wrote {out}: {figures.sequences:,} sequences, {figures.tokens:,} tokens, "
        f"{figures.seconds / 60:.1f} minutes, final loss {figures.loss:.4f}."
    )
    if not figures.complete:
        say("Time ran out before the recipe's end. Run the same command to go on.")


def _practise(games: str, out: Path, crew: "Crew", options: dict[str, Any], as_json: bool) -> None:
    from localagent.teaching.practice import Practice, best_of
    from localagent.teaching.training import Training

    def marked(mark: "Mark") -> None:
        say(
            f"Round {mark.round}, after {mark.minutes:.1f} minutes: score {mark.score:.2f}, "
            f"{mark.won} of {mark.games} held-back games won, {mark.actions:.1f} actions a game",
            err=as_json,
        )

    minutes = _MINUTES_OF_PRACTICE if options["minutes"] is None else options["minutes"]
    with keeping_stdout_clean(as_json), progress_bars() as progress:
        training = Training(minutes, progress)
        practice = Practice(games, training, crew, options["model"], options["adapter"], marked)
        marks = practice.run(out)
    best = best_of(marks)
    if as_json:
        say_json({"adapter": str(out), "best": best.round, "rounds": list(map(asdict, marks))})
        return
    better = "the best" if best.round else "which no round has bettered"
    say(f"Wrote {out}: round {best.round}, {better}, with a score of {best.score:.2f}.")
    say(f"To play with it, give `play` or `eval` --adapter {quote(str(out))}")
    say(f"To see the curve: localagent report {quote(f'{out}.work')} --html curve.html")

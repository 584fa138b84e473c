"""How often the shop's reward would differ if spaCy tagged the titles' nouns, as in WebShop.

    python benchmarks/nouns.py DATA RUN...

It needs spaCy's en_core_web_lg. DATA is the shop's folder, and each RUN an `eval webshop` of it.
"""

import sys
from functools import cache
from pathlib import Path

import spacy

from localagent.envs.shop.catalogue import open_catalogue
from localagent.envs.shop.goals import make_goal
from localagent.envs.shop.pages import options_in
from localagent.envs.shop.products import find_files, read_products
from localagent.envs.shop.reward import type_factor
from localagent.experiments.runfolder import read_run


def main():
    data, *runs = map(Path, sys.argv[1:])
    tagger, catalogue = spacy.load("en_core_web_lg"), open_catalogue(data)
    by_click = {f"click[{product.id}]": product for product in read_products(find_files(data))}

    @cache
    def nouns(title):
        return [word.text.lower() for word in tagger(title) if word.pos_ in ("NOUN", "PROPN")]

    pairs = [
        (target, hit)
        for target in catalogue.requested(human=False)
        for hit in catalogue.search(target.request[0], 10)
        if hit != target
    ]
    other = sum(type_factor(*pair) != type_factor(*pair, nouns) for pair in pairs)
    print(f"Wrong products among each instruction's ten hits: {other} of {len(pairs)} differ")
    for run in runs:
        results, changed, gained = read_run(run).results, 0, 0
        for result in (result for result in results if result.episode.stop_reason == "finished"):
            opened = [
                s.action for s in result.episode.steps if options_in(s.observation) is not None
            ]
            bought = next(by_click[click] for click in reversed(opened) if click in by_click)
            target = make_goal(catalogue, **result.task.generated).product
            ours, theirs = type_factor(target, bought), type_factor(target, bought, nouns)
            changed += ours != theirs
            gained += (
                bool(ours) and result.scores["score"] / ours * theirs == 1
            ) - result.episode.won
        print(f"{run}: {changed} of {len(results)} rewards differ, and successes by {gained:+}")


if __name__ == "__main__":
    main()

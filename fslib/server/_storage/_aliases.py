"""The names that stand for students on the leaderboard."""

import secrets
from collections.abc import Container

_COLOURS = """Amber Azure Bronze Cobalt Copper Coral Crimson Emerald Golden Hazel Indigo Ivory Jade
Lilac Maroon Ochre Olive Opal Pearl Plum Ruby Russet Saffron Sage Scarlet Silver Slate Teal Topaz
Violet"""
_BIRDS = """Albatross Avocet Bittern Condor Crane Curlew Dunlin Eagle Egret Falcon Finch Gannet
Harrier Heron Hoopoe Ibis Jay Kestrel Kingfisher Lapwing Lark Linnet Magpie Merlin Oriole Osprey Owl
Pelican Petrel Plover Puffin Raven Robin Sparrow Starling Swift Tern Toucan Warbler Wren"""


def new_alias(taken: Container[str]) -> str:
    """Draw an alias at random, so that it tells nothing of the student or the roster's order."""
    alias = f"{secrets.choice(_COLOURS.split())} {secrets.choice(_BIRDS.split())}"
    for _ in range(20):
        if alias not in taken:
            return alias
        alias = f"{secrets.choice(_COLOURS.split())} {secrets.choice(_BIRDS.split())}"
    return next(name for n in range(2, 10**9) if (name := f"{alias} {n}") not in taken)
